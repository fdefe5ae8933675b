import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;

/** Many threads, and looks at them. */
class Threads {
    static int total;

    static void contending(int count) throws InterruptedException {
        Phaser all = new Phaser(count + 1);
        for (int i = 0; i < count; i++) {
            new Thread(() -> {
                for (int turn = 0; turn < 100; turn++) synchronized (Threads.class) { total += ("" + turn).length(); }
                all.arriveAndAwaitAdvance();
                all.arrive();
            }).start();
        }
        while (all.getArrivedParties() < count) Thread.sleep(10);
        System.gc();
        all.arriveAndAwaitAdvance();
        all.arriveAndAwaitAdvance();
    }

    static void whileWaiting(int count, Runnable action) throws InterruptedException {
        Object lock = new Object();
        CountDownLatch ready = new CountDownLatch(count), woken = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            new Thread(() -> {
                synchronized (lock) {
                    ready.countDown();
                    try {
                        lock.wait();
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                }
                woken.countDown();
            }).start();
        }
        ready.await();
        action.run();
        synchronized (lock) { lock.notifyAll(); }
        woken.await();
    }

    static void waiters(int count) throws InterruptedException { whileWaiting(count, () -> {}); }

    static void beans(int count) throws InterruptedException {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        whileWaiting(count, () -> {
            bean.dumpAllThreads(true, true);
            bean.findDeadlockedThreads();
            for (long id : bean.getAllThreadIds()) {
                bean.getThreadInfo(id, 8);
                bean.getThreadCpuTime(id);
            }
            Thread.getAllStackTraces().keySet().forEach(Thread::getStackTrace);
        });
    }

    static void copy(byte[] from, byte[] to) {
        for (int i = 0; i < 50_000; i++) System.arraycopy(from, 0, to, 0, from.length);
    }

    /** The size is both the kilobytes that each turn of a loop copies, and the number of times that it is stopped. */
    static void stoppedInSlowLoop(int size) throws InterruptedException {
        for (int i = 0; i < 500; i++) copy(new byte[8], new byte[8]);
        Thread copier = new Thread(() -> {
            while (true) copy(new byte[size << 10], new byte[size << 10]);
        });
        copier.setDaemon(true);
        copier.start();
        for (int i = 0; i < size; i++) {
            Thread.sleep(5);
            copier.getStackTrace();
        }
    }
}
