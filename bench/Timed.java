import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.jar.JarFile;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;

/**
 * Calls a program again and again in the VM that moka-compare measures: {@code Timed RESULTS CALLS SECONDS PROGRAM
 * ARGS...}. The program is a Callable, a class with a main method, or a jar that names one. With SECONDS of the form
 * LEAST-MOST, it goes on until the VM has stopped improving.
 */
public class Timed {
    // Calls are timed in batches of up to this share of those so far, so that the record's memory does not count.
    private static final int BATCH_DIVISOR = 128;

    /** Ends a run after a fixed time, or after the first of ever longer stages in which nothing has improved. */
    private static final class Deadline {
        static final double GROWTH = 1.5; // So each stage is the last third of the run so far.
        static final double MOST_GAIN = 0.03, MOST_COMPILING = 0.05;

        final long start = System.nanoTime(), limit;
        long stageStart = start, stageEnd, earlierCalls, earlierCompiling;
        double earlierNanosPerCall = Double.POSITIVE_INFINITY;

        Deadline(String seconds) {
            String[] range = seconds.split("(?<=\\d)-");
            stageEnd = start + (long) (Double.parseDouble(range[0]) * 1e9);
            limit = start + (long) (Double.parseDouble(range[range.length - 1]) * 1e9);
        }

        boolean hasPassed(long calls, long now) {
            if (now < stageEnd) return false;
            if (now >= limit) return true;
            var compiler = ManagementFactory.getCompilationMXBean();
            long compiling = compiler == null ? 0 : compiler.getTotalCompilationTime() * 1_000_000;
            double nanosPerCall = (double) (now - stageStart) / (calls - earlierCalls);
            boolean isSteady = nanosPerCall > (1 - MOST_GAIN) * earlierNanosPerCall
                    && compiling - earlierCompiling < MOST_COMPILING * (now - stageStart);
            stageStart = now;
            stageEnd = Math.min(limit, start + (long) (GROWTH * (now - start)));
            earlierCalls = calls;
            earlierCompiling = compiling;
            earlierNanosPerCall = nanosPerCall;
            return isSteady;
        }
    }

    public static void main(String[] args) throws Exception {
        int warmUpCalls = Integer.parseInt(args[1]);
        Callable<?> program = load(args[3], Arrays.copyOfRange(args, 4, args.length));
        List<long[]> batchEnds = new ArrayList<>(); // The calls so far, and the time.
        List<Object> firstResults = new ArrayList<>();
        Object lastResult = null;
        Deadline deadline = new Deadline(args[2]);
        long start = deadline.start;
        for (long calls = 0, now = start; calls < warmUpCalls || !deadline.hasPassed(calls, now); ) {
            for (long last = calls + 1 + calls / BATCH_DIVISOR; calls < last; calls++) lastResult = program.call();
            now = System.nanoTime();
            batchEnds.add(new long[] {calls, now});
            if (calls <= warmUpCalls) firstResults.add(lastResult);
        }
        String peak = Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        long bytes = bytesOfOneCall(program);
        if (program instanceof AutoCloseable resource) resource.close();

        // Where the results change from call to call, the last depends on the VM's speed.
        boolean isRepeatable = firstResults.stream().map(String::valueOf).distinct().count() == 1;
        String results = isRepeatable ? firstResults.get(0) + ", at last " + lastResult : firstResults.toString();
        String times = Arrays.deepToString(batchEnds.toArray());
        Files.write(Path.of(args[0]), List.of(start + " " + peak + " " + bytes, times, results));
        System.exit(0);
    }

    private static Callable<?> load(String name, String[] args) throws Exception {
        if (name.endsWith(".jar")) {
            try (JarFile jar = new JarFile(name)) {
                name = jar.getManifest().getMainAttributes().getValue("Main-Class");
            }
        }
        Class<?> type = Class.forName(name);
        if (Callable.class.isAssignableFrom(type)) return (Callable<?>) type.getConstructor().newInstance();
        Method main = type.getMethod("main", String[].class);
        main.setAccessible(true);
        CRC32 output = new CRC32();
        System.setOut(new PrintStream(new CheckedOutputStream(OutputStream.nullOutputStream(), output)));
        return () -> {
            output.reset();
            main.invoke(null, (Object) args.clone());
            return output.getValue();
        };
    }

    private static long bytesOfOneCall(Callable<?> program) throws Exception {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try {
            long before = threads.getTotalThreadAllocatedBytes();
            program.call();
            return Math.max(threads.getTotalThreadAllocatedBytes() - before, 1);
        } catch (NoSuchMethodError | UnsupportedOperationException unknownToThisVm) {
            return 0;
        }
    }
}
