// Since: 25
// Flags: -Xmn4m --add-opens java.base/java.lang=ALL-UNNAMED -Djdk.virtualThreadScheduler.parallelism=3
// Expect: compilation level=4 method=VirtualMonitors::{increment,incrementInBlock}
// Eager flags: -XX:-UseOnStackReplacement
import java.util.ArrayDeque;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** A virtual thread takes its monitors along when it leaves its carrier, and leaves it to wait for one. */
public class VirtualMonitors {
    static Object sink;
    long count;

    synchronized void increment(int turn) {
        long before = count;
        if (turn % 8 == 0) Thread.yield();
        count = before + 1;
    }

    static void incrementInBlock(VirtualMonitors shared, int turn) {
        Thread self = Thread.currentThread();
        synchronized (shared) {
            sink = new int[40];
            shared.increment(turn);
            Check.that(Thread.currentThread() == self && Thread.holdsLock(shared), "it is the owner");
        }
    }

    static Object incrementOften(VirtualMonitors shared) {
        for (int turn = 0; turn < 1500; turn++) {
            shared.increment(turn);
            incrementInBlock(shared, turn);
        }
        return null;
    }

    static void contentionLosesNothing() throws Exception {
        var shared = new VirtualMonitors();
        Thread platform = Thread.ofPlatform().start(() -> incrementOften(shared));
        Virtual.onEach(12, () -> incrementOften(shared));
        platform.join();
        Check.equal(13 * 2 * 1500, shared.count);
    }

    static void locksMoveWithTheThread() throws Exception {
        var stepper = new Virtual.Stepper();
        Object outer = new Object();
        Object inner = new Object();
        boolean[] held = new boolean[3];
        Thread thread = stepper.start(() -> {
            synchronized (outer) {
                synchronized (inner) {
                    synchronized (outer) {
                        LockSupport.park();
                    }
                    held[0] = Thread.holdsLock(outer);
                }
                held[1] = Thread.holdsLock(inner);
            }
            held[2] = Thread.holdsLock(outer);
        });
        stepper.step();
        Check.that(!Thread.holdsLock(outer), "the carrier is left without them");
        Thread rival = Thread.ofPlatform().start(() -> {
            synchronized (outer) {
                sink = outer;
            }
        });
        Virtual.await(rival, Thread.State.BLOCKED);
        System.gc();
        LockSupport.unpark(thread);
        stepper.stepElsewhere();
        rival.join();
        Check.same(new boolean[] {true, false, false}, held);
    }

    static void carriersLockIsNotTheThreads() throws Exception {
        var stepper = new Virtual.Stepper();
        Object lock = new Object();
        Thread thread = stepper.start(() -> {
            synchronized (lock) {
                sink = lock;
            }
        });
        synchronized (lock) {
            stepper.step();
            Check.same(Thread.State.BLOCKED, thread.getState());
            Check.that(Thread.holdsLock(lock), "the carrier still holds it");
        }
        stepper.step();
        Check.same(Thread.State.TERMINATED, thread.getState());
    }

    static void waitEndsInEachWay() throws Exception {
        var stepper = new Virtual.Stepper();
        Object lock = new Object();
        StringBuffer log = new StringBuffer();
        Thread thread = stepper.start(() -> {
            for (long millis : new long[] {0, 1, 0}) {
                synchronized (lock) {
                    try {
                        lock.wait(millis);
                        log.append("returned ");
                    } catch (InterruptedException e) {
                        log.append("interrupted ").append(Thread.holdsLock(lock) && !Thread.interrupted());
                    }
                }
            }
        });
        stepper.step();
        Check.same(Thread.State.WAITING, thread.getState());
        synchronized (lock) {
            lock.notify();
            Check.same(Thread.State.BLOCKED, thread.getState());
        }
        stepper.stepElsewhere();
        stepper.stepElsewhere();
        thread.interrupt();
        stepper.stepElsewhere();
        Check.same("returned returned interrupted true", log.toString());
    }

    static void moreWaitersThanCarriers() throws Exception {
        var queue = new ArrayDeque<Integer>();
        Future<Integer> total = Virtual.start(() -> Virtual.onEach(500, () -> {
            synchronized (queue) {
                while (queue.isEmpty()) queue.wait();
                return queue.remove();
            }
        }).stream().mapToInt(Integer::intValue).sum());
        for (int i = 1; i <= 500; i++) {
            synchronized (queue) {
                queue.add(i);
                queue.notify();
            }
        }
        Check.equal(500 * 501 / 2, total.get());
    }

    static void waitHoldingAll(Object[] locks, int taken) throws InterruptedException {
        synchronized (locks[taken]) {
            if (taken + 1 < locks.length) {
                waitHoldingAll(locks, taken + 1);
            } else {
                locks[taken].wait(1);
            }
            Check.that(Thread.holdsLock(locks[taken]), "it still holds lock " + taken);
        }
    }

    static void waitKeepsManyOtherLocks() throws Exception {
        Object[] locks = Stream.generate(Object::new).limit(200).toArray();
        Virtual.start(() -> {
            waitHoldingAll(locks, 0);
            return null;
        }).get();
    }

    public static void main(String[] args) throws Exception {
        contentionLosesNothing();
        locksMoveWithTheThread();
        carriersLockIsNotTheThreads();
        waitEndsInEachWay();
        moreWaitersThanCarriers();
        waitKeepsManyOtherLocks();
    }
}
