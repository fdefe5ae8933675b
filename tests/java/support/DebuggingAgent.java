/** What JVMTI tells about threads and running code, where JDI does not show it. See native/debugging_agent.cpp. */
public final class DebuggingAgent {
    static final int EXCEPTION = 58, CATCH = 59, FRAME_POP = 61, FIELD_ACCESS = 63, FIELD_MODIFICATION = 64;
    static final int NOT_SUSPENDED = 13, ALREADY_SUSPENDED = 14, NOT_ALIVE = 15;
    static final int TERMINATED = 0x2, SLEEPING = 0xE1, SUSPENDED = 0x100000;
    static final int WARM_UP = 30_000;
    static final RuntimeException FAILURE = new RuntimeException();

    static int watched = 4;
    static volatile long turns;
    static volatile boolean mayEnd;
    static volatile Object garbage;

    static native int enable(Thread thread, int event, boolean isOn);
    static native String takeNotes();
    static native String trace(Thread thread, int start);
    static native String traceAmong(Thread thread, boolean all);
    static native int state(Thread thread);
    static native int setSuspended(Thread thread, boolean suspends);
    static native long cpuNanos(Thread thread);
    static native String intLocal(int depth, int slot);
    static native int watchCaller(boolean wanted);
    static native void watchAndIncrement();

    public static void main(String[] arguments) throws Exception {
        stacks();
        suspension();
        locals(42, "text");
        for (int i = 0; i < WARM_UP; i++) catchTwice(false);
        Check.same("throw fail>withFinally;catch withFinally;throw withFinally>catchTwice;unwind withFinally;"
                + "catch catchTwice;throw clone>catchTwice;catch catchTwice;pop catchTwice;",
                notesOf(() -> catchTwice(true), EXCEPTION, CATCH, FRAME_POP));
        Check.same("read watchAndIncrement;write watchAndIncrement I5;",
                notesOf(DebuggingAgent::watchAndIncrement, FIELD_ACCESS, FIELD_MODIFICATION));
    }

    static String notesOf(Runnable action, int... events) {
        for (int event : events) Check.equal(0, enable(Thread.currentThread(), event, true));
        action.run();
        for (int event : events) Check.equal(0, enable(Thread.currentThread(), event, false));
        return takeNotes();
    }

    static void sleepUntilInterrupted() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException expected) {
            turns++;
        }
    }

    static void stacks() throws InterruptedException {
        Check.same("trace stacks main", trace(null, 0));
        Check.same("stacks main", trace(null, -2));
        Check.same("error 103", trace(null, 3));
        Check.same("error 103", trace(null, -4));

        Thread sleeper = new Thread(DebuggingAgent::sleepUntilInterrupted);
        Check.equal(0, state(sleeper));
        Check.same("error " + NOT_ALIVE, trace(sleeper, 0));
        sleeper.start();
        while (state(sleeper) != SLEEPING) Thread.yield();
        Check.same(SLEEPING + " sleep sleepUntilInterrupted", traceAmong(sleeper, true));
        Check.same(traceAmong(sleeper, true), traceAmong(sleeper, false));
        Check.that(cpuNanos(sleeper) > 0 && cpuNanos(sleeper) < cpuNanos(null), "the sleeper has used less time");
        sleeper.interrupt();
        sleeper.join();
        Check.equal(TERMINATED, state(sleeper));
        Check.equal(NOT_ALIVE, setSuspended(sleeper, true));
    }

    /** The worker often waits to start a collection, and must not get past that while it is suspended. */
    static void suspension() throws InterruptedException {
        Thread worker = new Thread(() -> {
            while (!mayEnd) {
                garbage = new byte[1 << 16];
                turns++;
            }
        });
        worker.start();
        for (int i = 0; i < 100; i++) {
            Check.equal(NOT_SUSPENDED, setSuspended(worker, false));
            Check.equal(0, setSuspended(worker, true));
            long before = turns;
            Check.equal(ALREADY_SUSPENDED, setSuspended(worker, true));
            Check.that((state(worker) & SUSPENDED) != 0, "the state shows the suspension");
            Thread.sleep(1);
            Check.equal(before, turns);
            Check.equal(0, setSuspended(worker, false));
            while (turns == before) Thread.yield();
        }
        mayEnd = true;
        worker.join();
    }

    static void locals(int number, String text) {
        Check.same("42", intLocal(1, 0));
        Check.same("error 34", intLocal(1, 1));
        Check.same("error 35", intLocal(1, 2));
        Check.same("error 32", intLocal(0, 0));
        Check.same("error 31", intLocal(3, 0));
    }

    static void fail() {
        throw FAILURE;
    }

    static void withFinally(boolean watches) {
        watchCaller(watches);
        try {
            fail();
        } finally {
            turns++;
        }
    }

    static void catchTwice(boolean watches) {
        watchCaller(watches);
        try {
            withFinally(watches);
        } catch (RuntimeException expected) {
            turns++;
        }
        try {
            new DebuggingAgent().clone();
        } catch (CloneNotSupportedException expected) {
            turns++;
        }
    }
}
