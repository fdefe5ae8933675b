// Flags: -XX:CompileThresholdScaling=0.02 -XX:MetaspaceSize=256k
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/** Classes die while they wait for a compiler, are compiled or are inlined, and others take their memory. */
public class RaceUnloading {
    public abstract static class Base { public abstract int apply(int x); }

    public static class Doubler extends Base {
        @Override public int apply(int x) {
            IntUnaryOperator twice = y -> y + x;
            return twice.applyAsInt(x);
        }
    }

    public static class Negator extends Base {
        static final int[] SIGN = {-1};

        @Override public int apply(int x) { return SIGN[0] * x; }
    }

    /** Outlives the classes that its profile and its code name. */
    static void heat(Base base, int factor) {
        int calls = 1 << ThreadLocalRandom.current().nextInt(2, 14);
        for (int x = 0; x < calls; x++) Check.equal(factor * x, base.apply(x));
    }

    static void dropLoader() throws ReflectiveOperationException {
        boolean doubles = ThreadLocalRandom.current().nextBoolean();
        Class<?> type = doubles ? Doubler.class : Negator.class;
        heat(new Definer(type).instantiate(type), doubles ? 2 : -1);
    }

    public static class Seven implements IntSupplier {
        @Override public int getAsInt() { return 7; }
    }

    static final byte[] SEVEN = Definer.bytesOf(Seven.class);

    static void dropHiddenClass() throws Exception {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(SEVEN, true).lookupClass();
        IntSupplier seven = (IntSupplier) type.getConstructor().newInstance();
        for (int i = 0; i < 500; i++) Check.equal(7, seven.getAsInt());
        Thread.sleep(1);
    }

    static List<Check.Action> steps() {
        return List.of(RaceUnloading::dropLoader, RaceUnloading::dropHiddenClass, RaceDeoptimization::walkStacks,
                Racing::collectNowAndThen);
    }

    public static void main(String[] args) throws InterruptedException {
        Racing.run(steps());
    }
}
