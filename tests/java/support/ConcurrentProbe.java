import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CountDownLatch;

/** Work for the launcher tests of the concurrent collector. The first argument says what to do. */
public final class ConcurrentProbe {
    static Object sink;

    /** Replaces random blocks of 20 MB of them, whose sizes grow, so that the old gaps stop fitting. */
    static void churn() {
        Random random = new Random(1);
        for (int length = 100; length < 20_000; length *= 3) {
            byte[][] blocks = (byte[][]) (sink = new byte[(20 << 20) / (length + 16)][]);
            for (int i = 0; i < 4 * blocks.length; i++) blocks[random.nextInt(blocks.length)] = new byte[length];
        }
    }

    /** Leaves a hundredth of the blocks, spread over all regions. */
    static void thinOut() throws Exception {
        long before = HeapProbe.residentMegabytes();
        int[][] blocks = new int[200_000][];
        for (int i = 0; i < blocks.length; i++) Arrays.fill(blocks[i] = new int[250], i);
        System.gc();
        Check.that(HeapProbe.residentMegabytes() > before + 180, "the heap grows");
        for (int i = 0; i < blocks.length; i++) {
            if (i % 100 != 0) blocks[i] = null;
        }
        // On a busy machine a pause can miss its deadline, and then leaves its regions to the next cycle.
        for (int cycles = 0; HeapProbe.residentMegabytes() >= before + 70; cycles++) {
            Check.that(cycles < 50, "memory goes back to the system");
            System.gc();
        }
        for (int i = 0; i < blocks.length; i += 100) Check.equal(i, blocks[i][249]);
    }

    static void largeArrays() {
        for (int i = 0; i < 300; i++) sink = new byte[3 << 20];
        Object[] references = new Object[3 << 20];
        Arrays.setAll(references, i -> i % 1000 == 0 ? (Object) i : null);
        Object[] copy = references.clone();
        System.arraycopy(copy, 0, copy, 1000, copy.length - 1000);
        System.arraycopy(references, 1000, references, 0, copy.length - 1000);
        HeapProbe.collectYoung();
        for (int i = 1000; i < copy.length - 1000; i += 1000) {
            Check.same(i - 1000, copy[i]);
            Check.same(i + 1000, references[i]);
        }
    }

    /** Each sleeping thread holds the only reference to an object, which must survive being moved and marked. */
    static void sleepers() throws InterruptedException {
        CountDownLatch ready = new CountDownLatch(200), wake = new CountDownLatch(1);
        Thread[] threads = new Thread[200];
        Racing.failOnUncaughtExceptions();
        for (int i = 0; i < threads.length; i++) {
            int number = i;
            threads[i] = new Thread(() -> {
                int[] own = {number};
                WeakReference<int[]> weak = new WeakReference<>(own);
                ready.countDown();
                try {
                    wake.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                Check.that(weak.get() == own && own[0] == number, "a sleeper keeps its object");
            });
            threads[i].start();
        }
        ready.await();
        for (int i = 0; i < 5; i++) {
            HeapProbe.collectYoung();
            System.gc();
        }
        wake.countDown();
        for (Thread thread : threads) thread.join();
    }

    /** Defines classes in loaders that die, and asks for no collection. */
    static void dropLoaders() throws ReflectiveOperationException {
        var bean = ManagementFactory.getClassLoadingMXBean();
        while (bean.getUnloadedClassCount() < 100) {
            RaceUnloading.heat(new Definer(RaceUnloading.Negator.class).instantiate(RaceUnloading.Negator.class), -1);
        }
    }

    static void allocateAtDepth(int frames) {
        if (frames > 0) allocateAtDepth(frames - 1);
        for (int i = 0; frames == 0 && i < 1_000_000; i++) sink = new byte[1000];
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "churn" -> churn();
            case "thin" -> thinOut();
            case "large" -> largeArrays();
            case "sleepers" -> sleepers();
            case "deep" -> allocateAtDepth(100_000);
            case "loaders" -> dropLoaders();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
