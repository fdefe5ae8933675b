import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs the programs in a virtual thread, and takes that off its carrier at random moments.
 *
 * <p>The program's frames are then copied to the heap. Meanwhile another virtual thread may overwrite the carrier's
 * stacks and collect garbage, and the program may go on with another carrier. None of that may change a checksum.
 */
final class Yielder {
    static final String PROPERTY = "generator.virtual";
    private static final int MOST_CHANCES_BETWEEN_YIELDS = 400;

    private static final Object baton = new Object();
    private static boolean isBatonBack;
    private static SplittableRandom random;
    private static int chancesLeft;
    private static Object garbage;

    private Yielder() {}

    /** Runs the task in a virtual thread, and waits for it. The seed decides where it yields. */
    static void run(long seed, Callable<Void> task) throws ExecutionException, InterruptedException {
        random = new SplittableRandom(seed);
        chancesLeft = 0;
        FutureTask<Void> outcome = new FutureTask<>(task);
        start(outcome);
        while (!endsSoon(outcome)) wakeIdleCarrier();
    }

    /**
     * JDK 21's scheduler can overlook a task that arrives just as one carrier goes idle while another is pinned. Another
     * task wakes that carrier, but only if it goes into an empty queue. A thread keeps to one queue, so each try takes a
     * new thread.
     */
    private static void wakeIdleCarrier() {
        new Thread(() -> start(() -> {})).start();
    }

    private static boolean endsSoon(FutureTask<Void> outcome) throws ExecutionException, InterruptedException {
        try {
            outcome.get(1, TimeUnit.SECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    /** A chance to yield. It is small enough to be inlined into the programs. */
    static void offer() {
        if (--chancesLeft < 0) leaveCarrier();
    }

    private static void leaveCarrier() {
        chancesLeft = random.nextInt(MOST_CHANCES_BETWEEN_YIELDS);
        boolean collectsAll = random.nextInt(100) == 0;
        try {
            switch (random.nextInt(8)) {
                case 0 -> start(() -> disturb(collectsAll)).join();
                case 1 -> waitForBaton(collectsAll);
                default -> Thread.yield();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Waits in a monitor, which on JDK 25 leaves the carrier by another way than parking does. */
    private static void waitForBaton(boolean collectsAll) throws InterruptedException {
        synchronized (baton) {
            isBatonBack = false;
            start(() -> {
                synchronized (baton) {
                    isBatonBack = true;
                    baton.notify();
                    disturb(collectsAll);
                }
            });
            while (!isBatonBack) baton.wait();
        }
    }

    /** Fills the carrier's stacks with other frames and objects. Under -XX:StressGC, makes a collection likely. */
    private static void disturb(boolean collectsAll) {
        Support.recurse(new Support.Node(-1), 20);
        garbage = new byte[30_000];
        if (collectsAll) System.gc();
    }

    /** The generator is compiled for JDK 17, which lacks this method. */
    private static Thread start(Runnable task) {
        try {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError("this JDK has no virtual threads", e);
        }
    }
}
