import java.lang.management.ManagementFactory;

/** Deep recursions, and what happens at their bottom. */
class Stacks {
    static class Shape {
        int sides() { return 1; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
    }

    interface Action {
        void run() throws Exception;
    }

    static Shape shape = new Shape();

    static long descend(int depth, Action atBottom) throws Exception {
        if (depth > 0) return descend(depth - 1, atBottom) + shape.sides();
        atBottom.run();
        return 0;
    }

    static void deoptimized(int depth) throws Exception {
        for (int i = 0; i < 20_000; i++) descend(100, () -> {});
        descend(depth, () -> {
            shape = (Shape) Class.forName("Stacks$Square").getDeclaredConstructor().newInstance();
            System.gc();
        });
    }

    static void walked(int depth) throws Exception {
        descend(depth, () -> {
            StackWalker.getInstance().forEach(StackWalker.StackFrame::getMethodName);
            ManagementFactory.getThreadMXBean().dumpAllThreads(true, false);
        });
    }

    static int turns;

    /** Each frame holds a lock, and has a loop and a handler that runs. */
    static void unwind(int depth) {
        synchronized (Stacks.class) {
            try {
                for (int i = 0; i < 100; i++) turns++;
                if (depth == 0) throw new IllegalStateException();
                unwind(depth - 1);
            } finally {
                turns--;
            }
        }
    }

    static void unwound(int depth) {
        try {
            unwind(depth);
        } catch (IllegalStateException expected) {
            turns = 0;
        }
    }

    record Span(int from, int to) {}

    static Object[] filler;

    /** Each frame has an object that compiled code leaves out, and a handler that needs it. */
    static void fillHeap(int depth, int objects) {
        Span span = new Span(depth, depth + 1);
        try {
            if (depth > 0) fillHeap(depth - 1, objects);
            for (int i = 0; depth == 0 && i < objects; i++) filler = new Object[] {filler, new int[4]};
        } finally {
            turns += span.to - span.from;
        }
    }

    static void unwoundOnFullHeap(int depth) {
        for (int i = 0; i < 50_000; i++) fillHeap(20, 1);
        try {
            fillHeap(depth, Integer.MAX_VALUE);
        } catch (OutOfMemoryError expected) {
            filler = null;
        }
    }
}
