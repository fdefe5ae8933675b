import java.util.concurrent.atomic.AtomicInteger;

/** An object is finalized only if it got through Object's constructor, or is a clone. */
public class Finalization {
    static final int COUNT = 3000;
    static final AtomicInteger built = new AtomicInteger();
    static final AtomicInteger unbuilt = new AtomicInteger();

    static class Base implements Cloneable {
        boolean isBuilt;

        Base(int ignored) {
            isBuilt = true;
        }

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static final class Finalizable extends Base {
        Finalizable(int divisor, boolean failsLater) {
            super(1 / divisor);
            if (failsLater) throw new IllegalStateException();
        }

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            (isBuilt ? built : unbuilt).incrementAndGet();
        }
    }

    static void makeOneOfEach() throws Exception {
        new Base(0);
        new Finalizable(1, false).copy();
        Check.thrown(IllegalStateException.class, () -> new Finalizable(1, true));
        Check.thrown(ArithmeticException.class, () -> new Finalizable(0, false));
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 10 * COUNT; i++) new Base(i);
        for (int i = 0; i < COUNT; i++) makeOneOfEach();
        while (built.get() < 3 * COUNT) {
            System.gc();
            System.runFinalization();
        }
        Check.equal(3 * COUNT, built.get());
        Check.equal(0, unbuilt.get());
    }
}
