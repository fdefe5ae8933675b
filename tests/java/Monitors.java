// Flags: -Xmn4m
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Locks, waiting and interrupts, across inflation, deflation and collections. */
public class Monitors {
    static volatile Throwable failure;
    static volatile boolean stop;
    static Object sink;
    static long counter;

    static Thread start(Check.Action body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Throwable t) {
                failure = t;
            }
        });
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void contendedCounterLosesNothing() throws InterruptedException {
        Object lock = new Object();
        List<Thread> threads = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            threads.add(start(() -> {
                for (int i = 0; i < 50_000; i++) {
                    synchronized (lock) {
                        synchronized (lock) {
                            counter++;
                        }
                        sink = new int[20];
                    }
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        Check.equal(200_000, counter);
    }

    /** More locks than the lock stack holds, some of them repeated. */
    static void nest(Object[] locks, int depth) throws InterruptedException {
        if (depth == 100) {
            System.gc();
            locks[0].wait(1);
            return;
        }
        Object lock = locks[depth % locks.length];
        synchronized (lock) {
            nest(locks, depth + 1);
            Check.that(Thread.holdsLock(lock), "lock " + depth + " is still held");
        }
        Check.that(Thread.holdsLock(lock) == depth >= locks.length, "lock " + depth + " is held only by outer frames");
    }

    static void holderFindsItsLockInflated() throws InterruptedException {
        Object lock = new Object();
        AtomicInteger entered = new AtomicInteger();
        Thread rival;
        synchronized (lock) {
            synchronized (lock) {
                rival = start(() -> {
                    synchronized (lock) {
                        entered.incrementAndGet();
                    }
                });
                await(rival, Thread.State.BLOCKED);
                System.gc();
            }
            Thread.sleep(10);
            Check.equal(0, entered.get());
        }
        rival.join();
        Check.equal(1, entered.get());
    }

    static void notifyWakesOneAndNotifyAllTheRest() throws InterruptedException {
        Object lock = new Object();
        AtomicInteger woken = new AtomicInteger();
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            waiters.add(start(() -> {
                synchronized (lock) {
                    lock.wait();
                    woken.incrementAndGet();
                }
            }));
            await(waiters.get(i), Thread.State.WAITING);
        }
        System.gc();
        synchronized (lock) {
            lock.notify();
        }
        waiters.get(0).join();
        Check.equal(1, woken.get());
        synchronized (lock) {
            lock.notifyAll();
        }
        for (Thread waiter : waiters) waiter.join();
        Check.equal(4, woken.get());
        Check.thrown(IllegalMonitorStateException.class, lock::notify);
        Check.thrown(IllegalMonitorStateException.class, lock::wait);
    }

    static void interruptEnds(Thread.State state, Check.Action blocking) throws InterruptedException {
        Thread thread = start(() -> {
            Check.thrown(InterruptedException.class, blocking);
            Check.that(!Thread.currentThread().isInterrupted(), "the flag is cleared");
        });
        await(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void permitsDoNotAddUp() {
        LockSupport.unpark(Thread.currentThread());
        LockSupport.unpark(Thread.currentThread());
        LockSupport.park();
        Thread main = Thread.currentThread();
        start(() -> {
            await(main, Thread.State.WAITING);
            stop = true;
            LockSupport.unpark(main);
        });
        LockSupport.park();
        Check.that(stop, "the second park waited");
    }

    static void spinningThreadsStopForCollections() throws InterruptedException {
        stop = false;
        Thread spinner = start(() -> {
            int[] held = {1, 2, 3};
            while (!stop) held[0] = held[1] + held[2];
            Check.equal(3, held[2]);
        });
        for (int i = 0; i < 10; i++) {
            Thread.sleep(10);
            System.gc();
        }
        stop = true;
        spinner.join();
    }

    public static void main(String[] args) throws Throwable {
        permitsDoNotAddUp();
        contendedCounterLosesNothing();
        for (int count : new int[] {1, 3, 40}) {
            Object[] locks = new Object[count];
            for (int i = 0; i < count; i++) locks[i] = new Object();
            nest(locks, 0);
        }
        holderFindsItsLockInflated();
        notifyWakesOneAndNotifyAllTheRest();
        interruptEnds(Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interruptEnds(Thread.State.WAITING, () -> {
            synchronized (Monitors.class) {
                Monitors.class.wait();
            }
        });
        spinningThreadsStopForCollections();
        if (failure != null) throw failure;
    }
}
