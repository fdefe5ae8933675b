import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;

/**
 * Measures what ten times the work costs the JVM that runs this file: {@code moka bench/Scaling.java [DIMENSION...]}.
 * Each figure is the growth of a child process's CPU time or peak memory over the same program at size 1, as the mean
 * of three sizes. The programs are in the folder {@code scaling}, but for those whose very text grows.
 */
public class Scaling {
    record Dimension(String name, int size, List<String> flags, IntFunction<String> members) {
        static Dimension calling(String name, int size, String method, String... flags) {
            String members = "static void run(int size) throws Exception { " + method + "(size); }";
            return new Dimension(name, size, List.of(flags), any -> members);
        }
    }

    record Cost(double millis, double megabytes) {}

    /** Heaps and tables grow by doubling, so the sizes are spread over one doubling. */
    static final double[] SHARES_OF_SIZE = {0.63, 0.79, 1};

    /** A virtual machine hands idle pages back to its host. Without a rest, only a small child gets them cheaply. */
    static final int REST_MILLIS = 5_000;

    /** Otherwise a child would find the code that a smaller one compiled. HotSpot before 25 lacks the flag. */
    static final List<String> CACHE_OFF = List.of("-XX:+IgnoreUnrecognizedVMOptions", "-XX:AOTMode=off");

    static final String PROGRAM = """
            public class Main {
                %s
                public static void main(String[] args) throws Exception {
                    run(Integer.parseInt(args[0]));
                    for (String line : java.nio.file.Files.readAllLines(java.nio.file.Path.of("/proc/self/status"))) {
                        if (line.startsWith("VmHWM")) System.out.println(line.replaceAll("\\\\D", ""));
                    }
                    System.out.println(ProcessHandle.current().info().totalCpuDuration().get().toMillis());
                }
            }""";

    static String repeated(int count, String text) {
        return IntStream.range(0, count).mapToObj(i -> text.replace("#", "" + i)).collect(Collectors.joining("\n"));
    }

    /** About 45 bytes of bytecode a step. At 1,000 steps, level 4 waits for longer than this runs. */
    static String longMethod(int steps) {
        return """
                static Object kept;
                static int hot(int[] a, int x) {
                    %s
                    return x;
                }
                static void run(int size) {
                    int[] a = new java.util.Random(1).ints(64).toArray();
                    for (int i = 0; i < 20_000; i++) a[i & 63] += hot(a, i * 0x9E3779B9);
                }""".formatted(repeated(steps, "if ((x & 4) == 0) x = x * 31 + a[x >>> 26]; else kept = new int[] {x += x / 8 + #};"));
    }

    /** A state machine as parser generators write it. The program then idles until the compilers do. */
    static String longSwitch(int cases) {
        return """
                static int hot(int a, int b) {
                    for (int state = %d; ; ) {
                        switch (--state) {
                            %s
                            default: return a ^ b;
                        }
                    }
                }
                static long cpuMillis() { return ProcessHandle.current().info().totalCpuDuration().get().toMillis(); }
                static void run(int size) throws Exception {
                    for (int i = 0, sum = 0; i < 40_000; i++) sum += hot(i, sum);
                    for (long before = -1000; cpuMillis() - before > 100; Thread.sleep(1000)) before = cpuMillis();
                }""".formatted(cases, repeated(cases, "case #: a = a * 31 ^ b; b += a; continue;"));
    }

    static String manyFields(int count) {
        return """
                %s
                static void run(int size) throws Exception {
                    var lookup = java.lang.invoke.MethodHandles.lookup();
                    for (int i = 0; i < 10 * size; i++) lookup.findStaticVarHandle(Main.class, "field" + i %% size, int.class);
                }""".formatted(repeated(count, "static int field#;"));
    }

    static String manyNestedClasses(int count) {
        return """
                %s
                static void run(int size) {
                    for (Class<?> member : Main.class.getNestMembers()) member.getCanonicalName();
                }""".formatted(repeated(count, "static class Nested# {}"));
    }

    static final List<Dimension> DIMENSIONS = List.of(
            new Dimension("method-size", 100, List.of("-Xbatch"), Scaling::longMethod),
            new Dimension("giant-switch", 300, List.of(), Scaling::longSwitch),
            new Dimension("fields", 5_000, List.of(), Scaling::manyFields),
            new Dimension("nested-classes", 1_500, List.of(), Scaling::manyNestedClasses),
            Dimension.calling("classes", 5_000, "Classes.inOneLoader"),
            Dimension.calling("loaders", 5_000, "Classes.loaders", "--add-opens=java.base/java.lang=ALL-UNNAMED"),
            Dimension.calling("subclasses", 2_000, "Classes.subclasses", "-Xbatch"),
            Dimension.calling("call-sites", 500, "Classes.callSites", "-Xbatch"),
            Dimension.calling("compile-queue", 3_000, "Classes.hotAtOnce"),
            Dimension.calling("threads", 500, "Threads.contending"),
            Dimension.calling("waiters", 1_000, "Threads.waiters"),
            Dimension.calling("thread-beans", 1_000, "Threads.beans"),
            Dimension.calling("safepoint-delay", 20, "Threads.stoppedInSlowLoop", "-Xbatch"),
            Dimension.calling("nested-locks", 500_000, "Locks.synchronizedTree"),
            Dimension.calling("monitors", 100_000, "Locks.monitors", "-Xss1g"),
            Dimension.calling("reported-locks", 50_000, "Locks.reported", "-Xss1g"),
            Dimension.calling("deep-deopt", 200_000, "Stacks.deoptimized", "-Xss1g", "-Xbatch"),
            Dimension.calling("stack-walks", 100_000, "Stacks.walked", "-Xss1g"),
            Dimension.calling("handlers", 100_000, "Stacks.unwound", "-Xss1g"),
            Dimension.calling("oom-unwind", 1_000, "Stacks.unwoundOnFullHeap", "-Xss16m", "-Xmx32m", "-Xbatch"),
            Dimension.calling("interned-strings", 300_000, "Heap.internedStrings"),
            // The default initial heap would spare only the smaller size its full collections.
            Dimension.calling("live-megabytes", 100, "Heap.liveMegabytes", "-Xms8m"));

    static Cost measure(Dimension dimension, int size, Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Main.java"), PROGRAM.formatted(dimension.members.apply(size)));
        Path programs = Path.of(System.getProperty("jdk.launcher.sourcefile")).resolveSibling("scaling");
        String[] options = {"-sourcepath", programs.toString(), "-d", folder.toString(), source.toString()};
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) System.exit(1);
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(CACHE_OFF);
        command.addAll(dimension.flags);
        command.addAll(List.of("-cp", folder.toString(), "Main", "" + size));
        Thread.sleep(REST_MILLIS);
        Process child = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        List<String> figures = child.inputReader().lines().toList();
        if (child.waitFor() != 0) throw new IllegalStateException(dimension.name + " failed at size " + size);
        return new Cost(Double.parseDouble(figures.get(1)), Double.parseDouble(figures.get(0)) / 1024);
    }

    static Cost meanGrowth(Dimension dimension, int size, Cost base, Path folder) throws Exception {
        double millis = 0, megabytes = 0;
        for (double share : SHARES_OF_SIZE) {
            Cost cost = measure(dimension, (int) Math.round(share * size), folder);
            millis += cost.millis - base.millis;
            megabytes += cost.megabytes - base.megabytes;
        }
        return new Cost(millis / SHARES_OF_SIZE.length, megabytes / SHARES_OF_SIZE.length);
    }

    public static void main(String[] names) throws Exception {
        Path folder = Files.createTempDirectory("scaling");
        System.out.printf("%-16s %7s %9s %9s %7s %9s %9s %7s%n", "", "size", "CPU ms", "at 10x", "ratio", "MB", "at 10x", "ratio");
        for (Dimension dimension : DIMENSIONS) {
            if (names.length > 0 && !List.of(names).contains(dimension.name)) continue;
            Cost base = measure(dimension, 1, folder);
            Cost small = meanGrowth(dimension, dimension.size, base, folder);
            Cost large = meanGrowth(dimension, 10 * dimension.size, base, folder);
            System.out.printf("%-16s %7d %9.0f %9.0f %7.1f %9.1f %9.1f %7.1f%n", dimension.name, dimension.size, small.millis,
                    large.millis, large.millis / small.millis, small.megabytes, large.megabytes, large.megabytes / small.megabytes);
        }
        try (var files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
        }
    }
}
