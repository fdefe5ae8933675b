/** The locks that agents use. */
public final class RawMonitors {
    static final int INVALID_MONITOR = 50, NOT_OWNER = 51, INTERRUPT = 52;
    static final long MONITOR = Jvmti.createMonitor();

    static volatile int waiters;
    static int count;

    public static void main(String[] arguments) throws Exception {
        ownership();
        exclusion();
        notification();
        interruptLosesNoNotification();
        suspendedThreadDoesNotEnter();
        Check.equal(0, Jvmti.enter(MONITOR));
        Check.equal(0, Jvmti.destroyMonitor(MONITOR));
    }

    static void ownership() throws InterruptedException {
        Check.equal(INVALID_MONITOR, Jvmti.enter(0));
        Check.equal(0, Jvmti.enter(MONITOR));
        Check.equal(0, Jvmti.enter(MONITOR));
        Jvmti.start(() -> {
            Check.equal(NOT_OWNER, Jvmti.exit(MONITOR));
            Check.equal(NOT_OWNER, Jvmti.await(MONITOR, 1));
            Check.equal(NOT_OWNER, Jvmti.notifyOne(MONITOR));
            Check.equal(NOT_OWNER, Jvmti.destroyMonitor(MONITOR));
        }).join();
        Check.equal(0, Jvmti.await(MONITOR, 1));
        Check.equal(0, Jvmti.exit(MONITOR));
        Check.equal(0, Jvmti.exit(MONITOR));
        Check.equal(NOT_OWNER, Jvmti.exit(MONITOR));
    }

    static void countUp() {
        for (int i = 0; i < 20_000; i++) {
            Jvmti.enter(MONITOR);
            count++;
            Jvmti.exit(MONITOR);
        }
    }

    static void exclusion() throws InterruptedException {
        Thread other = Jvmti.start(RawMonitors::countUp);
        countUp();
        other.join();
        Check.equal(40_000, count);
    }

    /** Returns once the new thread waits. */
    static Thread startWaiter(int expectedError) throws InterruptedException {
        int before = waiters;
        Thread waiter = Jvmti.start(() -> {
            Jvmti.enter(MONITOR);
            waiters++;
            Check.equal(expectedError, Jvmti.await(MONITOR, 0));
            Check.equal(0, Jvmti.exit(MONITOR));
        });
        Jvmti.waitUntil(() -> waiters > before);
        Jvmti.enter(MONITOR);
        Jvmti.exit(MONITOR);
        return waiter;
    }

    static void notification() throws InterruptedException {
        Thread[] all = {startWaiter(0), startWaiter(0), startWaiter(0)};
        Jvmti.enter(MONITOR);
        Check.equal(0, Jvmti.notifyOne(MONITOR));
        Jvmti.exit(MONITOR);
        all[0].join();
        Check.that(all[1].isAlive() && all[2].isAlive(), "only one is woken");
        Jvmti.enter(MONITOR);
        Check.equal(0, Jvmti.notifyEach(MONITOR));
        Jvmti.exit(MONITOR);
        for (Thread waiter : all) waiter.join();
    }

    static void interruptLosesNoNotification() throws InterruptedException {
        Thread interrupted = startWaiter(INTERRUPT);
        Thread notified = startWaiter(0);
        Jvmti.enter(MONITOR);
        interrupted.interrupt();
        Jvmti.waitUntil(() -> !interrupted.isInterrupted());
        Jvmti.notifyOne(MONITOR);
        Jvmti.exit(MONITOR);
        interrupted.join();
        notified.join();
    }

    static void suspendedThreadDoesNotEnter() throws InterruptedException {
        Thread waiter = startWaiter(0);
        Check.equal(0, Jvmti.suspend(waiter));
        for (int i = 0; i < 20; i++) {
            Jvmti.enter(MONITOR);
            Jvmti.notifyOne(MONITOR);
            Jvmti.exit(MONITOR);
            Thread.sleep(1);
        }
        Check.equal(0, Jvmti.resume(waiter));
        waiter.join();
    }
}
