// Flags: -Xss16m
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** The thread bean tells many threads and many locks apart, and never names a blocked thread without an owner. */
public class ThreadReports {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();

    static Thread start(Thread.State awaited, Check.Action body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Throwable unexpected) {
                unexpected.printStackTrace();
                System.exit(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != awaited) Thread.yield();
        return thread;
    }

    static Thread startBlockedOn(Object lock) {
        return start(Thread.State.BLOCKED, () -> {
            synchronized (lock) { lock.notify(); }
        });
    }

    static void aBlockedThreadHasAnOwner() throws InterruptedException {
        for (int round = 0; round < 50; round++) {
            Object lock = new Object();
            Thread guest;
            synchronized (lock) {
                guest = startBlockedOn(lock);
                Check.equal(Thread.currentThread().getId(), BEAN.getThreadInfo(guest.getId()).getLockOwnerId());
            }
            ThreadInfo info = BEAN.getThreadInfo(guest.getId());
            Check.that(info == null || info.getThreadState() == Thread.State.RUNNABLE, "a free lock blocks nobody");
            Check.that(info == null || info.getLockInfo() == null, "a runnable thread wants no lock");
            guest.join();
        }
    }

    static void aWaiterNamesWhoeverHoldsItsLock() throws InterruptedException {
        Object lock = new Object();
        Thread waiter = start(Thread.State.WAITING, () -> {
            synchronized (lock) { lock.wait(); }
        });
        long self = Thread.currentThread().getId();
        synchronized (lock) {
            Check.equal(self, BEAN.getThreadInfo(waiter.getId()).getLockOwnerId());
        }
        ThreadInfo info = BEAN.getThreadInfo(new long[] {waiter.getId()}, true, false)[0];
        Check.same(Thread.State.WAITING, info.getThreadState());
        Check.equal(-1, info.getLockOwnerId());
        Check.equal(0, info.getLockedMonitors().length);
        synchronized (lock) {
            lock.notify();
            info = BEAN.getThreadInfo(waiter.getId());
        }
        Check.same(Thread.State.BLOCKED, info.getThreadState());
        Check.equal(self, info.getLockOwnerId());
        waiter.join();
    }

    static void eachOfManyThreadsIsFound() throws InterruptedException {
        CountDownLatch end = new CountDownLatch(1);
        List<Thread> holders = new ArrayList<>(), guests = new ArrayList<>(), ended = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            Object lock = new Object();
            ReentrantLock synchronizer = new ReentrantLock();
            ended.add(start(Thread.State.WAITING, () -> {
                while (!Thread.interrupted()) LockSupport.park();
            }));
            holders.add(start(Thread.State.WAITING, () -> {
                synchronizer.lock();
                synchronized (lock) { end.await(); }
                synchronizer.unlock();
            }));
            guests.add(startBlockedOn(lock));
        }
        for (Thread thread : ended) {
            Check.that(BEAN.getThreadCpuTime(thread.getId()) >= 0, "a live thread has a time");
            thread.interrupt();
            thread.join();
            Check.same(null, BEAN.getThreadInfo(thread.getId()));
            Check.equal(-1, BEAN.getThreadCpuTime(thread.getId()));
        }
        ThreadInfo[] infos = BEAN.getThreadInfo(holders.stream().mapToLong(Thread::getId).toArray(), true, true);
        for (int i = 0; i < infos.length; i++) {
            ThreadInfo guest = BEAN.getThreadInfo(guests.get(i).getId(), 1);
            Check.equal(holders.get(i).getId(), guest.getLockOwnerId());
            Check.equal(1, infos[i].getLockedMonitors().length);
            Check.same(guest.getLockName(), infos[i].getLockedMonitors()[0].toString());
            Check.equal(1, infos[i].getLockedSynchronizers().length);
            ThreadInfo shortened = BEAN.getThreadInfo(new long[] {holders.get(i).getId()}, true, false, 1)[0];
            Check.equal(-1, shortened.getLockedMonitors()[0].getLockedStackDepth());
        }
        long[] ids = Arrays.stream(BEAN.getAllThreadIds()).filter(id -> id >= holders.get(0).getId()).toArray();
        Check.same(Stream.concat(holders.stream(), guests.stream()).mapToLong(Thread::getId).sorted().toArray(), ids);
        end.countDown();
    }

    static MonitorInfo[] monitorsInside(Object[] locks, int count) {
        if (count == 0) {
            return BEAN.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, false)[0].getLockedMonitors();
        }
        synchronized (locks[count - 1]) {
            if (count == locks.length / 2) Check.that(Thread.holdsLock(locks[locks.length - 1]), "the oldest is held");
            return monitorsInside(locks, count - 1);
        }
    }

    static void eachOfManyLocksHasItsFrame() {
        Object[] locks = Stream.generate(Object::new).limit(10_000).toArray();
        MonitorInfo[] monitors = monitorsInside(locks, locks.length);
        Check.equal(locks.length, monitors.length);
        for (int i = 0; i < locks.length; i++) {
            Check.equal(System.identityHashCode(locks[i]), monitors[i].getIdentityHashCode());
            Check.equal(monitors[0].getLockedStackDepth() + i, monitors[i].getLockedStackDepth());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        aBlockedThreadHasAnOwner();
        aWaiterNamesWhoeverHoldsItsLock();
        eachOfManyThreadsIsFound();
        eachOfManyLocksHasItsFrame();
    }
}
