// Flags: -Xss64m -Xbatch
// Expect: deoptimization level=4 method=DeepDeoptimization::descend

/** Every frame of a deep recursion is invalidated at once, and is then collected, unwound or returned to. */
public class DeepDeoptimization {
    static final int DEPTH = 200_000;

    static class Shape {
        int sides() { return 1; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    static Shape shape = new Shape();

    static void meetSquare() throws ReflectiveOperationException {
        shape = (Shape) Class.forName("DeepDeoptimization$Square").getDeclaredConstructor().newInstance();
        System.gc();
        throw new IllegalStateException();
    }

    /** The exception from the bottom passes half of the frames. */
    static long descend(int depth, boolean meetsSquare) throws ReflectiveOperationException {
        if (depth == 0 && meetsSquare) meetSquare();
        if (depth == 0) return 0;
        return (depth == DEPTH / 2 ? descendAndCatch(depth - 1) : descend(depth - 1, meetsSquare)) + shape.sides();
    }

    static long descendAndCatch(int depth) throws ReflectiveOperationException {
        try {
            return descend(depth, true);
        } catch (IllegalStateException expected) {
            return 0;
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int i = 0; i < 300; i++) Check.equal(100, descend(100, false));
        Check.equal(4L * (DEPTH / 2 + 1), descend(DEPTH, true));
    }
}
