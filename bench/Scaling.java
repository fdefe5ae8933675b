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
 * of three sizes.
 */
public class Scaling {
    record Dimension(String name, int size, List<String> flags, IntFunction<String> members) {}

    record Cost(double millis, double megabytes) {}

    /** Heaps and tables grow by doubling, so the sizes are spread over one doubling. */
    static final double[] SHARES_OF_SIZE = {0.63, 0.79, 1};

    /** A virtual machine hands idle pages back to its host. Without a rest, only a small child gets them cheaply. */
    static final int REST_MILLIS = 5_000;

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

    static final String CLASSES = """
            public interface Shape { int area(int x); }
            public static class Square implements Shape { public int area(int x) { return x * x; } }
            static void run(int count) throws Exception {
                String code = new String(Main.class.getResourceAsStream("Main$Square.class").readAllBytes(), "ISO-8859-1");
                var shapes = new java.util.ArrayList<Shape>();
                for (int i = 0; i < count; i++) {
                    byte[] renamed = code.replace("Main$Square", "S" + (1_000_000_000 + i)).getBytes("ISO-8859-1");
                    Class<?> type = java.lang.invoke.MethodHandles.lookup().defineClass(renamed);
                    shapes.add((Shape) type.getConstructor().newInstance());
                    for (int call = 0; call < 300; call++) shapes.get(i).area(call);
                }
                System.gc();
            }""";

    static final String THREADS = """
            static int total;
            static void run(int count) throws Exception {
                var all = new java.util.concurrent.Phaser(count + 1);
                for (int i = 0; i < count; i++) {
                    new Thread(() -> {
                        for (int turn = 0; turn < 100; turn++) synchronized (Main.class) { total += ("" + turn).length(); }
                        all.arriveAndAwaitAdvance();
                        all.arrive();
                    }).start();
                }
                while (all.getArrivedParties() < count) Thread.sleep(10);
                System.gc();
                all.arriveAndAwaitAdvance();
                all.arriveAndAwaitAdvance();
            }""";

    static final String HEAP = """
            record Tree(Tree left, Tree right) {}
            static Tree tree(int depth) { return depth == 0 ? null : new Tree(tree(depth - 1), tree(depth - 1)); }
            static void run(int megabytes) {
                Tree[] live = new Tree[megabytes];
                for (int i = 0; i < 4 * megabytes; i++) live[i % megabytes] = tree(16);
                System.gc();
                java.lang.ref.Reference.reachabilityFence(live);
            }""";

    static final List<Dimension> DIMENSIONS = List.of(
            new Dimension("method-size", 100, List.of("-Xbatch"), Scaling::longMethod),
            new Dimension("classes", 5_000, List.of(), size -> CLASSES),
            new Dimension("threads", 500, List.of(), size -> THREADS),
            // The default initial heap would spare only the smaller size its full collections.
            new Dimension("live-megabytes", 100, List.of("-Xms8m"), size -> HEAP));

    static Cost measure(Dimension dimension, int size, Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Main.java"), PROGRAM.formatted(dimension.members.apply(size)));
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, source.toString()) != 0) System.exit(1);
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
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
