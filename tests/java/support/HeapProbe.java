import com.sun.management.GarbageCollectorMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Lets the launcher tests look at the heap. The first argument says what to do. */
public final class HeapProbe {
    static final int MEGABYTE = 1 << 20;
    static Object kept, sink;

    static final MemoryPoolMXBean EDEN = pool("Eden"), SURVIVOR = pool("Survivor"), OLD = pool("Gen");

    static MemoryPoolMXBean pool(String word) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().contains(word)).findAny().get();
    }

    static GarbageCollectorMXBean collector(boolean isFull) {
        return ManagementFactory.getPlatformMXBeans(GarbageCollectorMXBean.class).stream()
                .filter(bean -> List.of(bean.getMemoryPoolNames()).contains(OLD.getName()) == isFull).findAny().get();
    }

    static long used(MemoryPoolMXBean pool) { return pool.getUsage().getUsed(); }

    static long residentMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 / MEGABYTE;
    }

    static void collectYoung() {
        var young = collector(false);
        for (long count = young.getCollectionCount(); young.getCollectionCount() == count;) sink = new byte[10_000];
    }

    /** For -Xms16m -Xmx400m. The heap shrinks in two steps, since the second must release what only the first left. */
    static void growAndShrink() throws IOException {
        Runtime runtime = Runtime.getRuntime();
        long resident = residentMegabytes();
        Check.equal(16, runtime.totalMemory() / MEGABYTE);
        byte[][] blocks = new byte[20_000][];
        for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[10_000];
        System.gc();
        Check.that(runtime.totalMemory() > 200_000_000 && residentMegabytes() > resident + 180, "the heap grows");
        Arrays.fill(blocks, 0, blocks.length / 2, null);
        System.gc();
        Arrays.fill(blocks, 0, blocks.length - 1, null);
        System.gc();
        Check.equal(16, runtime.totalMemory() / MEGABYTE);
        Check.that(residentMegabytes() < resident + 40, "memory goes back to the system");
        Check.equal(10_000, blocks[blocks.length - 1].length);
    }

    /** Counts the young collections that a full one followed at once, while the newest blocks survive. */
    static int wastedYoungCollections(int survivors, int rounds) {
        var young = collector(false);
        var full = collector(true);
        byte[][] blocks = new byte[survivors][];
        int wasted = 0;
        for (int i = 0; i < survivors * rounds; i++) {
            long youngBefore = young.getCollectionCount(), fullBefore = full.getCollectionCount();
            blocks[i % survivors] = new byte[10_000];
            if (young.getCollectionCount() > youngBefore && full.getCollectionCount() > fullBefore) wasted++;
        }
        Check.that(young.getCollectionCount() > 0 && full.getCollectionCount() > 1, "both kinds of collection run");
        return wasted;
    }

    static int collectionsUntilPromoted() {
        System.gc();
        kept = new byte[MEGABYTE / 4];
        long before = used(OLD);
        int collections = 0;
        for (; used(OLD) < before + MEGABYTE / 4 && collections < 20; collections++) collectYoung();
        return collections;
    }

    static boolean startsOld(int bytes) {
        for (int i = 0; i < 2000; i++) sink = new byte[1000];  // The thread's buffer grows.
        long before = used(OLD);
        kept = new byte[bytes];
        return used(OLD) >= before + bytes;
    }

    /** By how much eden fills at a time. */
    static long bufferKilobytes() {
        collectYoung();
        long before = used(EDEN);
        while (used(EDEN) == before) sink = new Object();
        return (used(EDEN) - before) >> 10;
    }

    /** Frees every other of many arrays, and then replaces them, or asks for one that is as large as all of them. */
    static void punchHoles(int length, boolean wantsOnePiece) {
        byte[][] blocks = new byte[24 * MEGABYTE / (length + 16)][];
        for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[length];
        System.gc();
        for (int i = 0; i < blocks.length; i += 2) blocks[i] = null;
        System.gc();
        if (wantsOnePiece) kept = new byte[20 * MEGABYTE];
        for (int i = 0; i < blocks.length && !wantsOnePiece; i += 2) blocks[i] = new byte[length];
        System.gc();
        Check.equal(length, blocks[1].length);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "names" -> {
                for (var bean : ManagementFactory.getGarbageCollectorMXBeans()) {
                    System.out.println(bean.getName() + " " + Arrays.toString(bean.getMemoryPoolNames()));
                }
            }
            case "threads" -> {
                System.gc();
                System.out.println("threads " + collector(true).getLastGcInfo().get("GcThreadCount"));
            }
            case "sizes" -> System.out.println(
                    Stream.of(EDEN, SURVIVOR, OLD).map(pool -> pool.getUsage().getCommitted() >> 20).toList());
            case "shrink" -> growAndShrink();
            case "wasted" -> System.out.println(
                    "wasted " + wastedYoungCollections(Integer.parseInt(args[1]), Integer.parseInt(args[2])) + ".");
            case "tenure" -> System.out.println("promoted by collection " + collectionsUntilPromoted() + ".");
            case "pretenure" -> System.out.println(startsOld(Integer.parseInt(args[1])) ? "old" : "young");
            case "buffer" -> System.out.println("buffer " + bufferKilobytes() + "k");
            case "holes" -> punchHoles(Integer.parseInt(args[1]), args.length > 2);
            case "histogram" -> {
                HeapProbe[] probes = new HeapProbe[1234];
                Arrays.setAll(probes, i -> new HeapProbe());
                kept = probes;
                System.gc();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
