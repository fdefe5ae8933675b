import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.function.IntUnaryOperator;

/** Work for a profiler to interrupt. It passes through every kind of frame, and its calls are known. */
public final class Workload {
    /** The only methods of this class that each of them is called by. */
    public static final Map<String, Set<String>> CALLERS = Map.of(
            "scramble", Set.of("crunch"),
            "crunch", Set.of("round"),
            "descend", Set.of("round", "descend"),
            "addMany", Set.of("round"),
            "allocate", Set.of("round"),
            "copy", Set.of("round"),
            "fail", Set.of("round"),
            "usePlugin", Set.of("round"));

    public static final class Plugin implements IntUnaryOperator {
        @Override
        public int applyAsInt(int value) {
            for (int i = 0; i < 20; i++) value = value * 31 + i;
            return value;
        }
    }

    static final class Node {
        Object payload;
    }

    /** Defines a Plugin of its own, which can be unloaded. */
    static final class PluginLoader extends ClassLoader {
        PluginLoader() {
            super("plugins", null);
        }

        IntUnaryOperator newPlugin() throws ReflectiveOperationException {
            try (InputStream file = Workload.class.getResourceAsStream("Workload$Plugin.class")) {
                byte[] bytes = file.readAllBytes();
                return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    static final int[] FROM = new int[5000], TO = new int[5000];
    static volatile IntUnaryOperator plugin = new Plugin();
    static volatile Object sink;
    static volatile long total;

    private Workload() {}

    static long scramble(long value) {
        return (value ^ value >>> 29) * 0x9E3779B97F4A7C15L / (value | 1);
    }

    static long crunch(long value) {
        for (int i = 0; i < 1000; i++) value += scramble(value);
        return value;
    }

    static int descend(int depth) {
        return depth < 2 ? depth : descend(depth - 1) + descend(depth - 2);
    }

    static long addMany(int a, int b, int c, int d, int e, int f, long g, long h, double i) {
        return a + b + c + d + e + f + g + h + (long) i;
    }

    static void allocate() {
        for (int i = 0; i < 50; i++) {
            Node node = new Node();
            node.payload = new byte[200];
            sink = node;
        }
    }

    static void copy() {
        System.arraycopy(FROM, 0, TO, 0, FROM.length);
    }

    static void fail() {
        throw new IllegalStateException();
    }

    static int usePlugin(int value) {
        for (int i = 0; i < 50; i++) value = plugin.applyAsInt(value);
        return value;
    }

    public static void round(int seed) {
        long sum = crunch(seed) + descend(11) + usePlugin(seed);
        for (int i = 0; i < 50; i++) sum += addMany(seed, i, 2, 3, 4, 5, sum, 7, 8);
        allocate();
        copy();
        try {
            fail();
        } catch (IllegalStateException e) {
            total += sum;
        }
    }

    /** Replaces the plugin by one of a new class, which deoptimises its callers, and unloads the old class. */
    public static void replacePlugin() throws ReflectiveOperationException {
        plugin = new PluginLoader().newPlugin();
        System.gc();
    }
}
