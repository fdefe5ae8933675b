// Up to: 17
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** Thread.stop, suspend and resume reach another thread wherever it is. */
@SuppressWarnings("removal")
public class ThreadControl {
    static final Object monitor = new Object();
    static volatile long turns;

    static void spin() {
        for (;;) turns++;
    }

    static void recurse(int depth) {
        turns++;
        if (depth == 0) return;
        recurse(depth - 1);
        recurse(depth - 1);
    }

    static void awaitTurns(long more) {
        for (long wanted = turns + more; turns < wanted;) Thread.yield();
    }

    /** Stops a thread once it is under way, and checks that it unwinds. */
    static void stop(Check.Action body, Thread.State state) throws Exception {
        AtomicReference<Throwable> caught = new AtomicReference<>();
        Thread thread = new Thread(() -> {
            try {
                synchronized (monitor) {
                    body.run();
                }
            } catch (Throwable thrown) {
                caught.set(thrown);
            }
        });
        thread.setDaemon(true);
        thread.start();
        if (state == Thread.State.RUNNABLE) awaitTurns(300_000);
        for (Thread.State seen; (seen = thread.getState()) != state;) {
            Check.that(seen != Thread.State.WAITING, "a wait with a timeout is timed");
            Thread.yield();
        }
        thread.stop();
        thread.join();
        Check.same(ThreadDeath.class, caught.get().getClass());
        synchronized (monitor) {
            Check.that(!thread.isAlive(), "the lock is free again");
        }
    }

    static void suspendAndResume() throws Exception {
        Thread thread = new Thread(ThreadControl::spin);
        thread.start();
        awaitTurns(300_000);
        thread.suspend();
        long atSuspension = turns;
        System.gc();
        Thread.sleep(10);
        Check.equal(atSuspension, turns);
        thread.resume();
        awaitTurns(1);
        thread.suspend();
        thread.stop();
        thread.join();
    }

    static void stopBeforeStart() throws Exception {
        long before = turns;
        Thread thread = new Thread(() -> turns++);
        thread.stop();
        thread.start();
        thread.join();
        Check.equal(before, turns);
    }

    public static void main(String[] args) throws Exception {
        stop(ThreadControl::spin, Thread.State.RUNNABLE);
        stop(() -> recurse(60), Thread.State.RUNNABLE);
        stop(() -> Thread.sleep(Long.MAX_VALUE), Thread.State.TIMED_WAITING);
        stop(monitor::wait, Thread.State.WAITING);
        stop(() -> monitor.wait(Long.MAX_VALUE), Thread.State.TIMED_WAITING);
        stop(() -> monitor.wait(Long.MAX_VALUE / 1_000_000, 1), Thread.State.TIMED_WAITING);
        stop(() -> {
            for (;;) LockSupport.parkNanos(Long.MAX_VALUE);
        }, Thread.State.TIMED_WAITING);
        stop(() -> {
            for (;;) LockSupport.parkUntil(Long.MAX_VALUE);
        }, Thread.State.TIMED_WAITING);
        stop(() -> {
            for (;;) LockSupport.park();
        }, Thread.State.WAITING);
        suspendAndResume();
        stopBeforeStart();
    }
}
