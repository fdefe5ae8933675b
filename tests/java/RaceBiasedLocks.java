// Flags: -XX:+UseBiasedLocking -Xmn1m -XX:CompileThresholdScaling=0.1
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.concurrent.atomic.AtomicReference;

/** A bias is revoked at any moment of its owner's locking, and the lock still keeps threads apart. */
public class RaceBiasedLocks {
    static final int TURNS = 300;

    static class Counter implements Cloneable {
        int count;

        Counter fresh() throws CloneNotSupportedException { return (Counter) clone(); }
    }

    /** A class stops being biased after a few revocations, so the race keeps defining new ones. */
    static class Kind extends Counter {}

    static Counter ofNewClass() throws Exception {
        byte[] bytes = RaceBiasedLocks.class.getResourceAsStream("RaceBiasedLocks$Kind.class").readAllBytes();
        Class<?> kind = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        return (Counter) kind.getDeclaredConstructor().newInstance();
    }

    static void add(Counter counter, boolean nests) {
        synchronized (counter) {
            int before = counter.count;
            if (nests) add(counter, false);
            counter.count = before + 1;
        }
    }

    static void addAll(Counter counter) {
        for (int i = 0; i < TURNS; i++) add(counter, i % 3 == 0);
    }

    static final AtomicReference<Counter> offered = new AtomicReference<>();
    static volatile boolean isOver;

    static void pause(int spins) {
        if (spins > 2000) Thread.yield();
    }

    static void rival() {
        for (int round = 0, spins = 0; !isOver; pause(spins++)) {
            Counter counter = offered.get();
            if (counter == null) continue;
            int hash = round % 2 == 0 ? counter.hashCode() : 0;
            addAll(counter);
            Check.that(round++ % 2 != 0 || hash == counter.hashCode(), "the hash stays");
            offered.set(null);
            spins = 0;
        }
    }

    static void race(Counter counter) {
        add(counter, false);
        offered.set(counter);
        int added = 1;
        for (; offered.get() != null; added++) {
            add(counter, added % 3 == 0);
            pause(added);
        }
        Check.equal(added + TURNS, counter.count);
        Check.that(!Thread.holdsLock(counter), "the lock is free");
    }

    static void nest(int depth, Counter counter) throws Exception {
        synchronized (counter) {
            if (depth > 0) nest(depth - 1, depth % 2 == 0 ? counter : counter.fresh());
            Check.that(Thread.holdsLock(counter), "it is held at depth " + depth);
        }
    }

    static void alone() throws Exception {
        Counter outer = ofNewClass(), inner = outer.fresh();
        synchronized (outer) {
            synchronized (inner) {
                synchronized (outer) {
                    long[] ids = {Thread.currentThread().getId()};
                    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(ids, true, false)[0];
                    Check.equal(3, info.getLockedMonitors().length);
                    outer.wait(1);
                }
                System.gc();
                Check.that(Thread.holdsLock(outer) && Thread.holdsLock(inner), "both are held");
            }
        }
        Counter free = outer.fresh();
        add(free, true);
        Check.thrown(IllegalMonitorStateException.class, free::notify);
        Thread ended = new Thread(() -> addAll(free));
        ended.start();
        ended.join();
        add(free, true);
        Check.equal(TURNS + 2, free.count);
    }

    public static void main(String[] args) throws Exception {
        Racing.failOnUncaughtExceptions();
        alone();
        Thread rival = new Thread(RaceBiasedLocks::rival);
        rival.start();
        long deadline = Racing.deadline();
        do {
            Counter kind = ofNewClass();
            // Each owner is a new thread, because one that is disturbed often takes no more biases.
            Thread owner = new Thread(() -> {
                try {
                    for (int i = 0; i < 19; i++) race(kind.fresh());
                    nest(40, kind.fresh());
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            });
            owner.start();
            owner.join();
        } while (System.nanoTime() - deadline < 0);
        isOver = true;
    }
}
