import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Samples the VM's memory, and applies the rules that tests/long/redeploy --help states. */
final class Footprint {
    static final int SAMPLES = 40;
    private static final int WINDOW = 10, MOST_SURVIVORS = 10;
    private static final double MOST_GROWTH = 1.05;
    private static final List<String> FIGURES = List.of("heap", "metadata", "code", "resident");
    private static final int CODE = 2, DEPLOYMENTS = 4;  // Columns of a sample.
    private static final int WARMING_KB_PER_DEPLOYMENT = 2;

    private final List<long[]> samples = new ArrayList<>();
    private long lastMillis, lastCpuMillis;

    Footprint() {
        System.out.printf("seconds  deployed  requests  cores  survivors  unloaded%12s%12s%12s%12s%n",
                FIGURES.stream().map(name -> name + " KB").toArray());
    }

    void sample(int deployments, long requests, IntSupplier survivorCount) throws IOException {
        System.gc();
        long[] row = {heapAfterCollection() >> 10, poolBytes("Metaspace") >> 10, poolBytes("Code") >> 10, resident(),
            deployments};
        samples.add(row);
        int survivors = survivorCount.getAsInt();
        long millis = ManagementFactory.getRuntimeMXBean().getUptime();
        long cpuMillis = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
        System.out.printf("%7d%10d%10d%7.2f%11d%10d%12d%12d%12d%12d%n", millis / 1000, deployments, requests,
                (double) (cpuMillis - lastCpuMillis) / (millis - lastMillis), survivors,
                ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount(), row[0], row[1], row[2], row[3]);
        lastMillis = millis;
        lastCpuMillis = cpuMillis;
        if (survivors > MOST_SURVIVORS) throw new AssertionError(survivors + " undeployed applications are still loaded");
    }

    /** Prints a verdict on each figure, and returns whether all have levelled off. */
    boolean judge() {
        boolean allAreLevel = true;
        long deployments = median(DEPLOYMENTS, SAMPLES - WINDOW) - median(DEPLOYMENTS, SAMPLES - 2 * WINDOW);
        for (int figure = 0; figure < FIGURES.size(); figure++) {
            long before = median(figure, SAMPLES - 2 * WINDOW), after = median(figure, SAMPLES - WINDOW);
            boolean isLevel = after <= before * MOST_GROWTH
                    || figure == CODE && after - before <= WARMING_KB_PER_DEPLOYMENT * deployments;
            System.out.printf("%s: %d KB, then %d KB (%+.1f%%, %+.2f KB a deployment): %s%n", FIGURES.get(figure), before,
                    after, 100.0 * (after - before) / before, (double) (after - before) / deployments,
                    isLevel ? "level" : "STILL GROWING");
            allAreLevel &= isLevel;
        }
        return allAreLevel;
    }

    private long median(int figure, int first) {
        return samples.subList(first, first + WINDOW).stream().mapToLong(row -> row[figure]).sorted()
                .toArray()[WINDOW / 2];
    }

    private static long heapAfterCollection() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().map(pool -> pool.getCollectionUsage())
                .mapToLong(usage -> usage == null ? 0 : usage.getUsed()).sum();
    }

    private static long poolBytes(String prefix) {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().startsWith(prefix))
                .mapToLong(pool -> pool.getUsage().getUsed()).sum();
    }

    private static long resident() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum();
    }
}
