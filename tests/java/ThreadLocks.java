import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** The thread bean knows which locks a thread holds and wants, and finds deadlocks. */
public class ThreadLocks {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final CountDownLatch bothHoldOne = new CountDownLatch(2);

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet() {
        bothHoldOne.countDown();
        while (bothHoldOne.getCount() > 0) Thread.yield();
    }

    static void monitorFirst() {
        synchronized (monitor) {
            meet();
            lock.lock();
        }
    }

    static void lockFirst() {
        lock.lock();
        meet();
        synchronized (monitor) {
            throw new AssertionError("the other thread never lets go");
        }
    }

    static Thread[] deadlock() {
        Thread parked = start("parked", ThreadLocks::monitorFirst);
        Thread blocked = start("blocked", ThreadLocks::lockFirst);
        while (parked.getState() != Thread.State.WAITING || blocked.getState() != Thread.State.BLOCKED) Thread.yield();
        return new Thread[] {parked, blocked};
    }

    public static void main(String[] args) throws Exception {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        bean.setThreadContentionMonitoringEnabled(true);
        Check.same(null, bean.findDeadlockedThreads());
        long[] ids = Arrays.stream(deadlock()).mapToLong(Thread::getId).toArray();
        Thread bystander = start("bystander", lock::lock);
        while (bystander.getState() != Thread.State.WAITING) Thread.yield();
        Check.same(ids, Arrays.stream(bean.findDeadlockedThreads()).sorted().toArray());
        Check.same(null, bean.findMonitorDeadlockedThreads());

        Thread.sleep(5);
        ThreadInfo[] infos = bean.getThreadInfo(ids, true, true);
        ThreadInfo parked = infos[0];
        ThreadInfo blocked = infos[1];
        Check.same("blocked", parked.getLockOwnerName());
        Check.same("parked", blocked.getLockOwnerName());
        Check.equal(System.identityHashCode(monitor), blocked.getLockInfo().getIdentityHashCode());
        Check.equal(1, parked.getLockedMonitors().length);
        MonitorInfo held = parked.getLockedMonitors()[0];
        Check.equal(System.identityHashCode(monitor), held.getIdentityHashCode());
        Check.same("monitorFirst", held.getLockedStackFrame().getMethodName());
        Check.equal(0, blocked.getLockedMonitors().length);
        Check.same(parked.getLockInfo().toString(), blocked.getLockedSynchronizers()[0].toString());
        Check.that(blocked.getBlockedCount() >= 1 && blocked.getBlockedTime() >= 5, "blocking is counted and timed");
        Check.that(parked.getWaitedCount() >= 1 && parked.getWaitedTime() >= 5, "waiting is counted and timed");
    }
}
