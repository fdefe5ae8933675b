// Flags: -Xss64m --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import jdk.internal.misc.Unsafe;

/** Locks nest to any depth, any number can be inflated, and any number of threads can wait on one. */
public class DeepLocks {
    static final int DEPTH = 40_000;

    static boolean isInflated(Object object) { return (Unsafe.getUnsafe().getInt(object, 0L) & 3) == 2; }

    static Object[] newLocks() { return Stream.generate(Object::new).limit(DEPTH).toArray(); }

    static void nest(Object[] locks, int index, Check.Action atBottom) throws Throwable {
        if (index == locks.length) {
            atBottom.run();
            return;
        }
        synchronized (locks[index]) {
            nest(locks, index + 1, atBottom);
            if (index % 1000 == 0) Check.that(Thread.holdsLock(locks[index]), "the lock outlasts those inside it");
        }
    }

    static void checkFree(Object[] locks) throws InterruptedException {
        for (Object lock : locks) Check.that(!Thread.holdsLock(lock), "the lock is released");
        Thread other = new Thread(() -> {
            for (Object lock : locks) synchronized (lock) { lock.notify(); }
        });
        other.start();
        other.join();
    }

    static void nestingAloneInflatesNothing() throws Throwable {
        Object[] locks = newLocks();
        nest(locks, 0, System::gc);
        Check.equal(0, Stream.of(locks).filter(DeepLocks::isInflated).count());
        checkFree(locks);
    }

    static void oldLocksAreTakenAgain() throws Throwable {
        Object[] locks = newLocks();
        for (int i = 7; i < DEPTH; i += 7) locks[i] = locks[i - 5];
        nest(locks, 0, () -> nest(locks, 0, () -> {
            System.gc();
            for (Object lock : locks) Check.that(Thread.holdsLock(lock), "the lock is held");
        }));
        checkFree(locks);
        System.gc();
        Check.equal(0, Stream.of(locks).filter(DeepLocks::isInflated).count());
    }

    static void anOldLockIsHandedOver() throws Throwable {
        Object[] locks = newLocks();
        boolean[] wasEntered = {false};
        Thread guest = new Thread(() -> {
            synchronized (locks[0]) {
                wasEntered[0] = true;
                locks[0].notify();
            }
        });
        nest(locks, 0, () -> {
            guest.start();
            while (guest.getState() != Thread.State.BLOCKED) Thread.yield();
            while (!wasEntered[0]) locks[0].wait();
        });
        guest.join();
        checkFree(locks);
    }

    static void anotherThreadsLockIsNotOurs() throws Throwable {
        Object[] locks = newLocks();
        Object foreign = new Object();
        CountDownLatch taken = new CountDownLatch(1), asked = new CountDownLatch(1);
        Thread holder = new Thread(() -> {
            synchronized (foreign) {
                taken.countDown();
                while (asked.getCount() > 0) Thread.yield();
            }
        });
        holder.start();
        taken.await();
        nest(locks, 0, () -> {
            Check.that(!Thread.holdsLock(foreign), "the lock is the other thread's");
            Check.thrown(IllegalMonitorStateException.class, foreign::notify);
            asked.countDown();
        });
        holder.join();
        checkFree(locks);
    }

    /** Those that leave are the first, the last and some in between. The others are notified in their order. */
    static void waitersLeaveTheQueue() throws InterruptedException {
        Object lock = new Object();
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i <= 60; i++) {
            Thread waiter = new Thread(() -> {
                synchronized (lock) {
                    try {
                        lock.wait();
                    } catch (InterruptedException leaves) {
                        Thread.currentThread().setName("interrupted");
                    }
                }
            });
            waiters.add(waiter);
            waiter.start();
            while (waiter.getState() != Thread.State.WAITING) Thread.yield();
        }
        for (int i = 0; i <= 60; i += 3) waiters.get(i).interrupt();
        for (int i = 0; i <= 60; i += 3) waiters.get(i).join();
        for (int i = 0; i <= 60; i++) {
            if (i % 3 != 0) synchronized (lock) { lock.notify(); }
            waiters.get(i).join();
            Check.same(i % 3 == 0, waiters.get(i).getName().equals("interrupted"));
        }
    }

    public static void main(String[] args) throws Throwable {
        nestingAloneInflatesNothing();
        oldLocksAreTakenAgain();
        anOldLockIsHandedOver();
        anotherThreadsLockIsNotOurs();
        waitersLeaveTheQueue();
    }
}
