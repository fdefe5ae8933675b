import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * The program that Debugger works on. Each scene first runs its methods until they are compiled, and then pauses, so that
 * the debugger can act. It then checks the effect that this must have had.
 */
public final class Debugged {
    static final int WARM_UP = 30_000;
    static int pauses;
    static int sideEffects;
    static volatile boolean mayEnd;
    static Object kept;

    static final class Point {
        int x;
        int y;

        Point(int x, int y) {
            this.x = x;
            this.y = y;
        }

        int sum() {
            return x + y;
        }
    }

    /** It has a breakpoint on its second line. So its callers always make a real call, and can stay compiled. */
    static void pauseIf(boolean wanted) {
        if (wanted) {
            pauses++;
        }
    }

    public static void main(String[] scenes) throws Throwable {
        for (String scene : scenes) Debugged.class.getDeclaredMethod(scene).invoke(null);
    }

    static void locals() {
        for (int i = 0; i < WARM_UP; i++) Check.equal(3L * i + 1, outer(i, false));
        Check.equal(1000 + 50, outer(7, true));
    }

    static long outer(int seed, boolean pauses) {
        long wide = seed * 1_000_000_007L;
        double half = seed / 2.0;
        float third = seed / 4f;
        String neverRead = "text";
        Point point = new Point(seed, seed + 1);
        int[] pair = {seed, 2};
        return inner(point, pauses);
    }

    static int inner(Point point, boolean pauses) {
        int doubled = point.x * 2;
        synchronized (point) {
            pauseIf(pauses);
        }
        return doubled + point.y;
    }

    static void stackObjects() {
        for (int i = 0; i < WARM_UP; i++) Check.equal(i + 1, lend(i, false));
        Check.equal(41, lend(5, true));
        for (int i = 0; i < 100; i++) lend(i, false);
        System.gc();
        Check.equal(41, ((Point) kept).sum());
    }

    static int lend(int seed, boolean pauses) {
        return borrow(new Point(seed, 1), pauses, 3);
    }

    /** Recursion keeps this from being inlined to the end, so the point has to exist. */
    static int borrow(Point point, boolean pauses, int depth) {
        if (depth > 0) return borrow(point, pauses, depth - 1);
        pauseIf(pauses);
        return point.x + point.y;
    }

    static void endlessLoop() throws InterruptedException {
        Thread spinner = new Thread(() -> kept = spin(), "spinner");
        spinner.start();
        while (turns < 20 * WARM_UP) Thread.sleep(1);
        pauseIf(true);
        spinner.join();
        Check.same(-1L, kept);
    }

    static volatile long turns;

    static long spin() {
        double unused = 2.5;
        long limit = Long.MAX_VALUE;
        while (turns < limit) {
            turns = next(turns);
        }
        return limit;
    }

    static long next(long value) {
        return value + 1;
    }

    static void steps() {
        for (int i = 0; i < WARM_UP; i++) stepped(false);
        stepped(true);
    }

    static int stepped(boolean pauses) {
        pauseIf(pauses);
        int first = twice(4);
        int second = twice(first);
        return second;
    }

    static int twice(int value) {
        return 2 * value;
    }

    static void calls() {
        for (int i = 0; i < WARM_UP; i++) called(false);
        called(true);
    }

    static void called(boolean pauses) {
        pauseIf(pauses);
        twice(21);
        Double.longBitsToDouble(0x4004000000000000L);
        new Point(1, 2).sum();
        pauseIf(pauses);
    }

    static void exceptions() throws InterruptedException {
        for (int i = 0; i < WARM_UP; i++) catchBoth();
        pauseIf(true);
        catchBoth();
        catchBoth();
        Thread doomed = new Thread(Debugged::fail);
        doomed.setUncaughtExceptionHandler((thread, exception) -> {});
        doomed.start();
        doomed.join();
        pauseIf(true);
    }

    static final IllegalStateException FAILURE = new IllegalStateException();

    static void fail() {
        throw FAILURE;
    }

    static int divide(int divisor) {
        return 1 / divisor;
    }

    static void catchBoth() {
        try {
            fail();
        } catch (IllegalStateException expected) {
            sideEffects++;
        }
        try {
            divide(sideEffects & 0);
        } catch (ArithmeticException expected) {
            sideEffects++;
        }
    }

    static long total;

    static void fields() {
        Point point = new Point(1, 2);
        for (int i = 0; i < WARM_UP; i++) useFields(point);
        point.y = 2;
        total = 0;
        pauseIf(true);
        useFields(point);
        LoadedLater.write(point);
        pauseIf(true);
    }

    static void useFields(Point point) {
        point.y = point.y + 1;
        total += point.x;
    }

    static final class LoadedLater {
        static void write(Point point) {
            point.y = 77;
        }
    }

    static volatile boolean mayContend;

    /** The rival is started early: Thread.start locks the thread, and the debugger must find only one lock held. */
    static void monitors() throws InterruptedException {
        Object lock = kept = new Point(0, 0);
        Thread rival = new Thread(() -> contend(lock), "rival");
        rival.start();
        pauseIf(true);
        synchronized (lock) {
            synchronized (lock) {
                mayContend = true;
                while (!mayEnd) Thread.yield();
            }
        }
        rival.join();
    }

    static void contend(Object lock) {
        while (!mayContend) Thread.yield();
        synchronized (lock) {
            try {
                lock.wait(1);
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        }
    }

    static final MethodHandle POPPED = findPopped();

    static MethodHandle findPopped() {
        try {
            MethodType type = MethodType.methodType(long.class, long.class, String.class, boolean.class);
            return MethodHandles.lookup().findStatic(Debugged.class, "popped", type);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    static void popping() throws Throwable {
        for (int i = 0; i < WARM_UP; i++) callPopped(false);
        sideEffects = 0;
        Check.equal(1000 + 9 + 3, callPopped(true));
        Check.equal(2, sideEffects);
        Check.equal(9 + 2, (long) POPPED.invokeExact(5L, "ab", true));
        Check.equal(4, sideEffects);
        Check.that(!Thread.holdsLock(Debugged.class), "the popped frame's lock is free");
    }

    static long callPopped(boolean pauses) {
        return sideEffects * 0 + 1000 + popped(5, "abc", pauses);
    }

    static synchronized long popped(long number, String text, boolean pauses) {
        sideEffects++;
        pauseIf(pauses);
        return number + text.length();
    }

    static void earlyReturns() {
        for (int i = 0; i < WARM_UP; i++) Check.equal(1.5, cutShort(false) + 1);
        sideEffects = 0;
        Check.equal(8.25, cutShort(true) + 1);
        Check.equal(0, sideEffects);
        Check.that(!Thread.holdsLock(FAILURE), "the frame's lock is free");
        pauseIf(true);
        Check.equal(99, divide(0));
    }

    static double cutShort(boolean pauses) {
        synchronized (FAILURE) {
            pauseIf(pauses);
            sideEffects++;
        }
        return 0.5;
    }

    static final class Swapped {
        static String greet(boolean pauses) {
            pauseIf(pauses);
            return "before the swap";
        }
    }

    static void hotSwap() {
        for (int i = 0; i < WARM_UP; i++) Swapped.greet(false);
        Check.same("behind the swap", Swapped.greet(true));
    }

    static final class Renamed {
        static int call() {
            return oldName(1);
        }

        private static int oldName(int value) {
            return value + 1;
        }
    }

    static void addedMethod() {
        Check.equal(2, Renamed.call());
        pauseIf(true);
        Check.equal(42, Renamed.call());
    }

    static void youngLocal() {
        String text = "old";
        pauseIf(true);
        Check.same("young", text);
    }

    static void signals() throws InterruptedException {
        Thread sleeper = new Thread(Debugged::sleepTwice, "sleeper");
        sleeper.start();
        while (sleeper.getState() != Thread.State.TIMED_WAITING) Thread.yield();
        pauseIf(true);
        sleeper.join();
        Check.same(FAILURE, kept);
    }

    static void sleepTwice() {
        try {
            Check.thrown(InterruptedException.class, () -> Thread.sleep(Long.MAX_VALUE));
            pauseIf(true);
            Thread.sleep(Long.MAX_VALUE);
        } catch (IllegalStateException | InterruptedException stop) {
            kept = stop;
        }
    }
}
