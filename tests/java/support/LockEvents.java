import java.util.List;

/** Which locks a thread holds during an event, and what suspending a thread does to those who share its lock. */
public final class LockEvents {
    static final Object LOCK = new Object();
    static volatile Thread ending;

    public static void main(String[] arguments) throws Throwable {
        exitsComeAfterUnlocking();
        waitedComesBeforeLocking();
        nothingFollowsTheEndOfAThread();
        suspendedWaiterDelaysNoOther();
    }

    static synchronized byte locked(int value) {
        Check.equal(0, Jvmti.watchCaller());
        return (byte) value;
    }

    static synchronized native int lockedNative();

    static void exitsComeAfterUnlocking() throws Throwable {
        Jvmti.Listener listener = (event, method, result) ->
                method.startsWith("locked") ? event + " " + result + " " + Thread.holdsLock(LockEvents.class) : null;
        List<String> notes =
                Jvmti.notesOf(() -> Check.equal(7, locked(7)), listener, Jvmti.METHOD_EXIT, Jvmti.FRAME_POP);
        Check.same(List.of(Jvmti.METHOD_EXIT + " 7 false", Jvmti.FRAME_POP + " 0 false"), notes);
        notes = Jvmti.notesOf(() -> Check.equal(42, lockedNative()), listener, Jvmti.METHOD_EXIT);
        Check.same(List.of(Jvmti.METHOD_EXIT + " 42 false"), notes);
    }

    static void waitInTwoBlocks() throws InterruptedException {
        synchronized (LOCK) {
            synchronized (LOCK) {
                LOCK.wait(1);
            }
            Check.that(Thread.holdsLock(LOCK), "the outer block still has the lock");
        }
    }

    static void waitedComesBeforeLocking() throws Throwable {
        Thread main = Thread.currentThread();
        Jvmti.Listener listener = (event, method, hasTimedOut) ->
                Thread.currentThread() == main ? hasTimedOut + " " + Thread.holdsLock(LOCK) : null;
        Check.same(List.of("1 false"), Jvmti.notesOf(LockEvents::waitInTwoBlocks, listener, Jvmti.WAITED));
    }

    /** An ending thread locks its own Thread, to wake those who join it. Here it has to block for that. */
    static void endWhileLocked() throws InterruptedException {
        ending = new Thread();
        synchronized (ending) {
            ending.start();
            Jvmti.waitUntil(() -> ending.getState() == Thread.State.BLOCKED);
        }
        ending.join();
    }

    static void nothingFollowsTheEndOfAThread() throws Throwable {
        Jvmti.Listener listener = (event, method, number) -> Thread.currentThread() == ending ? "" + event : null;
        Check.same(List.of("" + Jvmti.THREAD_END),
                Jvmti.notesOf(LockEvents::endWhileLocked, listener, Jvmti.THREAD_END, Jvmti.CONTENDED));
    }

    static Thread startWaiter() throws InterruptedException {
        Thread waiter = Jvmti.start(() -> {
            synchronized (LOCK) {
                LOCK.wait();
            }
        });
        Jvmti.waitUntil(() -> waiter.getState() == Thread.State.WAITING);
        return waiter;
    }

    /** The first waiter is suspended before the lock is released, or else as soon as possible afterwards. */
    static void suspendedWaiterDelaysNoOther() throws InterruptedException {
        for (int round = 0; round < 40; round++) {
            Thread first = startWaiter();
            Thread second = startWaiter();
            synchronized (LOCK) {
                if (round % 2 == 0) Check.equal(0, Jvmti.suspend(first));
                LOCK.notifyAll();
            }
            boolean isSuspended = round % 2 == 0 || Jvmti.suspend(first) == 0;
            if (isSuspended && first.getState() == Thread.State.RUNNABLE) Jvmti.resume(first); // It may have the lock.
            second.join();
            Jvmti.resume(first);
            first.join();
        }
    }
}
