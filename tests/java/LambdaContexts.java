import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** invokedynamic links in interfaces, initialisers, constructor calls and hidden classes. */
public class LambdaContexts {
    interface Scaled {
        IntUnaryOperator TWICE = x -> 2 * x;

        int factor();
        private int offset() { return 1; }
        default IntUnaryOperator scaler() { return x -> x * factor() + offset(); }
        static IntSupplier constant(int value) { return () -> value; }
    }

    interface Inherits extends Scaled {
        default IntUnaryOperator viaSuper() { return x -> scaler().applyAsInt(x) + 1; }
    }

    static class Parent {
        final IntSupplier given;

        Parent(IntSupplier given) { this.given = given; }
    }

    static class Child extends Parent implements Inherits {
        static final int EARLY = ((IntSupplier) () -> Scaled.TWICE.applyAsInt(21)).getAsInt();
        final IntSupplier own = this::factor;

        Child(int value) { super(() -> value); }
        @Override public int factor() { return 3; }
    }

    /** Its lambda names another class's method, since nothing can name a hidden class. */
    public static class Hidden implements IntUnaryOperator {
        @Override public int applyAsInt(int x) {
            IntUnaryOperator negate = Math::negateExact;
            return negate.applyAsInt(("#" + x % 10).length());
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(Definer.bytesOf(Hidden.class), true).lookupClass();
        IntUnaryOperator hidden = (IntUnaryOperator) type.getConstructor().newInstance();
        Check.equal(42, Child.EARLY);
        for (int i = 0; i < 3000; i++) {
            Child child = new Child(i);
            Check.equal(3 * i + 1, child.scaler().applyAsInt(i));
            Check.equal(3 * i + 2, child.viaSuper().applyAsInt(i));
            Check.equal(2 * i + 3, Scaled.constant(i).getAsInt() + child.given.getAsInt() + child.own.getAsInt());
            Check.equal(-2, hidden.applyAsInt(i));
        }
    }
}
