import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Times the programs in bench/programs on Moka and on another JVM, in turns. docs/performance.md has the method. */
public class Suite {
    private static final String USAGE = """
            Usage: tools/dev bench [--seconds N] [--runs N] [--peer JAVA] [--peer-flag FLAG] [PROGRAM...] [-- FLAGS FOR BOTH VMS]
            Prints Moka's figures as a share of the peer's, which is by default the `java` on the PATH.
            """;
    private static final int WARM_UP_CALLS = 5;

    /** Runs in the VM that is measured. */
    static class Timed {
        public static void main(String[] args) throws Exception {
            Callable<?> program = (Callable<?>) Class.forName(args[0]).getConstructor().newInstance();
            long end = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000_000, warmAt = 0;
            List<Long> times = new ArrayList<>();
            Object checksum = null;
            while (times.size() < WARM_UP_CALLS || System.nanoTime() < end) {
                long start = System.nanoTime();
                checksum = program.call();
                times.add(System.nanoTime() - start);
                if (times.size() == WARM_UP_CALLS) warmAt = System.currentTimeMillis();
            }
            String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
            double steady = times.stream().skip(times.size() * 2L / 3).mapToLong(time -> time).average().orElseThrow();
            var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            long before = threads.getTotalThreadAllocatedBytes();
            program.call();
            long bytes = threads.getTotalThreadAllocatedBytes() - before;
            System.out.println(checksum + " " + steady + " " + warmAt + " " + peak + " " + Math.max(bytes, 1));
            if (program instanceof AutoCloseable resource) resource.close();
        }
    }

    /** The figures are the steady time of a call, the time to warm up, peak memory, and the bytes of a call. */
    private record Measurement(String checksum, double[] figures) {}

    private String seconds = "5", peer = "java";
    private int runs = 1;
    private final List<String> peerFlags = new ArrayList<>();
    private final List<String> programs = new ArrayList<>(), flags = new ArrayList<>(List.of("-XX:+UseSerialGC"));

    public static void main(String[] args) throws Exception {
        Suite suite = new Suite();
        try {
            suite.parse(args);
            suite.compare();
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            System.err.print((e instanceof IllegalArgumentException ? e.getMessage() : "A value is missing") + "\n" + USAGE);
            System.exit(2);
        } catch (IOException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    private void parse(String[] args) throws IOException {
        List<String> known;
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("programs")))) {
            known = files.map(file -> file.getFileName().toString().replace(".java", "")).sorted().toList();
        }
        for (int i = 0; i < args.length; i++) {
            switch (args[i]) {
                case "--seconds" -> seconds = Integer.toString(Integer.parseUnsignedInt(args[++i]));
                case "--runs" -> runs = Math.max(1, Integer.parseUnsignedInt(args[++i]));
                case "--peer" -> peer = args[++i];
                case "--peer-flag" -> peerFlags.add(args[++i]);
                case "--" -> flags.addAll(Arrays.asList(args).subList(i + 1, i = args.length));
                default -> programs.add(args[i]);
            }
        }
        if (!known.containsAll(programs)) throw new IllegalArgumentException("The programs are " + known);
        if (programs.isEmpty()) programs.addAll(known);
    }

    private Measurement measure(String vm, List<String> ownFlags, String program)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(vm));
        command.addAll(flags);
        command.addAll(ownFlags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Timed.class.getName(), program, seconds));
        long start = System.currentTimeMillis();
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        List<String> lines = process.inputReader().lines().toList();
        if (process.waitFor() != 0) throw new IOException(program + " failed on " + vm);
        String[] words = lines.get(lines.size() - 1).split(" ");
        double[] figures = Arrays.stream(words).skip(1).mapToDouble(Double::parseDouble).toArray();
        figures[1] -= start;
        return new Measurement(words[0], figures);
    }

    private void compare() throws IOException, InterruptedException {
        String row = "%-16s %8.2f %8.2f %8.2f %10.2f%n";
        System.out.printf(row.replace(".2f", "s"), "program", "steady", "warm-up", "memory", "allocation");
        double[] means = {1, 1, 1, 1};
        for (String program : programs) {
            double[][] ratios = new double[means.length][runs];
            for (int run = 0; run < runs; run++) {
                Measurement theirs = measure(peer, peerFlags, program);
                Measurement ours = measure(System.getProperty("moka"), List.of(), program);
                if (!ours.checksum.equals(theirs.checksum)) throw new IOException(program + " gives different results");
                for (int i = 0; i < means.length; i++) ratios[i][run] = ours.figures[i] / theirs.figures[i];
            }
            for (int i = 0; i < means.length; i++) {
                Arrays.sort(ratios[i]);
                means[i] *= Math.pow(ratios[i][runs / 2], 1.0 / programs.size());
            }
            System.out.printf(row, program, ratios[0][runs / 2], ratios[1][runs / 2], ratios[2][runs / 2], ratios[3][runs / 2]);
        }
        System.out.printf(row, "geometric mean", means[0], means[1], means[2], means[3]);
    }
}
