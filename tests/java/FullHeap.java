// Flags: -Xmx16m -Xss8m -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,FullHeap::apart*
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** What is needed just when the heap is full: an error's stack trace, and the objects that compiled code left out. */
public class FullHeap {
    static final int WARM_UP = 3000;
    static Object[] hoard;
    static boolean isFilling;

    static void apartFill() {
        while (isFilling) hoard = new Object[] {hoard, new long[30]};
    }

    static void fill() {
        isFilling = true;
        try {
            apartFill();
        } catch (OutOfMemoryError e) {
            isFilling = false;
        }
    }

    static void everyErrorHasATrace() {
        for (int round = 0; round < 6; round++) {
            try {
                while (true) hoard = new Object[] {hoard};
            } catch (OutOfMemoryError e) {
                hoard = null;
                Check.same("everyErrorHasATrace", e.getStackTrace()[0].getMethodName());
            }
        }
    }

    record Span(int from, int to) {}

    static int closedSpans;

    static void apartVisit(int depth) {
        Span span = new Span(depth, depth + 1);
        try {
            if (depth > 0) apartVisit(depth - 1);
            else apartFill();
        } finally {
            closedSpans += span.to - span.from;
        }
    }

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void unwindingDoesNotCollectForEachFrame() {
        for (int i = 0; i < WARM_UP; i++) apartVisit(20);
        long before = collections();
        closedSpans = 0;
        isFilling = true;
        try {
            apartVisit(999);
        } catch (OutOfMemoryError e) {
            hoard = null;
            isFilling = false;
        }
        Check.equal(1000, closedSpans);
        Check.that(collections() - before < 100, collections() - before + " collections are few");
    }

    static class Policy {
        int weight() { return 1; }
    }

    static class LatePolicy extends Policy {
        @Override
        int weight() { return 1; }
    }

    static Policy policy = new Policy();
    static volatile CountDownLatch arrived = new CountDownLatch(0), released = new CountDownLatch(0);

    static int apartWait() throws InterruptedException {
        arrived.countDown();
        released.await();
        return 0;
    }

    /** Each frame has an array on the object stack, and relies on Policy having no subclass. */
    static int apartDescend(int depth) throws InterruptedException {
        int[] scratch = new int[120];
        scratch[depth % 120] = 1;
        int below = depth == 0 ? apartWait() : apartDescend(depth - 1);
        return below + scratch[(depth + 120) % 120] * policy.weight();
    }

    static void stackObjectsMoveToAFullHeap() throws Exception {
        Class.forName("FullHeap$LatePolicy", false, FullHeap.class.getClassLoader());
        for (int i = 0; i < WARM_UP; i++) apartDescend(20);
        Thread[] threads = new Thread[180];
        AtomicInteger ended = new AtomicInteger();
        CountDownLatch warm = new CountDownLatch(threads.length), started = new CountDownLatch(1);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                try {
                    for (int call = 0; call < 5; call++) apartDescend(20);
                    warm.countDown();
                    started.await();
                    if (apartDescend(110) == 111) ended.incrementAndGet();
                } catch (InterruptedException | OutOfMemoryError e) {
                    ended.incrementAndGet();
                }
            });
            threads[i].start();
        }
        warm.await();
        arrived = new CountDownLatch(threads.length);
        released = new CountDownLatch(1);
        started.countDown();
        arrived.await();
        fill();
        for (int i = 0; i < 500; i++) hoard = (Object[]) hoard[0];
        try {
            new LatePolicy();
        } catch (OutOfMemoryError e) {
            // The class is linked by now, which is all that matters.
        }
        hoard = null;
        released.countDown();
        for (Thread thread : threads) thread.join();
        Check.equal(threads.length, ended.get());
    }

    static class Wide {
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p;
        Wide next;
    }

    static Wide kept;
    static boolean keeps;

    /** Compiled code makes no object, until it finds that all must be kept. They are more than any reserve. */
    static void apartKeep(Object lock, int depth) {
        Wide first = new Wide(), second = new Wide(), third = new Wide();
        synchronized (lock) {
            if (depth > 0) apartKeep(lock, depth - 1);
            else if (keeps) fill();
            if (!keeps) return;
            first.next = second;
            second.next = third;
            third.next = kept;
            kept = first;
        }
    }

    static void framesWithoutRoomThrow() {
        Object lock = new Object();
        for (int i = 0; i < WARM_UP; i++) apartKeep(lock, 20);
        keeps = true;
        long before = collections();
        try {
            apartKeep(lock, 20_500);
            int count = 0;
            for (Wide wide = kept; wide != null; wide = wide.next) count++;
            hoard = null;
            Check.equal(3 * 20_501, count);
        } catch (OutOfMemoryError e) {
            hoard = null;
        }
        kept = null;
        Check.that(collections() - before < 200, collections() - before + " collections are few");
        Check.that(!Thread.holdsLock(lock), "the frames have released their locks");
    }

    public static void main(String[] args) throws Exception {
        everyErrorHasATrace();
        unwindingDoesNotCollectForEachFrame();
        stackObjectsMoveToAFullHeap();
        framesWithoutRoomThrow();
    }
}
