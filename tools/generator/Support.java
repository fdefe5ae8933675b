import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** The superclass of every generated program, with the state and the helpers that they share. */
public abstract class Support {
    static final boolean YIELDS = Boolean.getBoolean(Yielder.PROPERTY);
    static final int LENGTH = 160;
    static final int[] INT_EDGES = {0, 1, -1, 2, 31, 32, 127, 128, -129, 255, 32768, 65535, Integer.MAX_VALUE,
        Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1};
    static final long[] LONG_EDGES = {0, 1, -1, 63, 64, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, (1L << 32) - 1,
        1L << 32, (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, Long.MAX_VALUE, Long.MAX_VALUE - 1, Long.MIN_VALUE, -7};
    static final double[] DOUBLE_EDGES = {0.0, -0.0, 0.5, -1.5, 2.5, 0x1p31, -0x1p31 - 1, 0x1p63, -0x1p63, 0x1p52 + 1,
        Double.MIN_VALUE, Double.MAX_VALUE, 1e-40, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    // Everything that a program can change is set again by reset() or fillArrays().
    static long checksum;
    static Object leaked, scratch;
    static int count;
    static volatile long published;
    static boolean staticZ;
    static byte staticB;
    static char staticC;
    static short staticS;
    static final Node old = new Node(-1);
    static final int[] v0 = new int[LENGTH], v1 = new int[LENGTH];
    static int[] alias;
    static final boolean[] flags = new boolean[LENGTH];
    static final byte[] bytes = new byte[LENGTH];
    static final char[] chars = new char[LENGTH];
    static final short[] shorts = new short[LENGTH];
    static final long[] longs = new long[LENGTH];
    static final float[] floats = new float[LENGTH];
    static final double[] doubles = new double[LENGTH];
    static final Node[] shelf = new Node[8];
    static final Integer[] rack = new Integer[LENGTH];

    /** These two share their bytecode, but each counts the outcomes of its own test. */
    static final MethodHandle NEGATE_IF_LATE = negateIf(), NEGATE_IF_ANY = negateIf();

    /** Makes a handle that takes a boolean and an int, and negates the int if the boolean is true. */
    private static MethodHandle negateIf() {
        MethodHandle same = MethodHandles.dropArguments(MethodHandles.identity(int.class), 0, boolean.class);
        try {
            MethodHandle negate =
                    MethodHandles.lookup().findStatic(Support.class, "negate", MethodType.methodType(int.class, int.class));
            return MethodHandles.guardWithTest(MethodHandles.identity(boolean.class),
                    MethodHandles.filterReturnValue(same, negate), same);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static int negate(int value) { return -value; }

    static int choose(MethodHandle handle, boolean test, int value) {
        try {
            return (int) handle.invokeExact(test, value);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    abstract int run(int turn, int x, Node given, int[] input);

    static void reset() {
        checksum = published = old.l = old.i = old.v = count = 0;
        old.d = old.f = 0;
        staticS = old.s = staticB = old.b = 0;
        staticC = old.c = 0;
        staticZ = old.z = false;
        leaked = old.any = old.next = null;
        old.array = null;
    }

    static void fillArrays(int seed) {
        for (int i = 0; i < LENGTH; i++) {
            int hash = (seed + i) * 0x9E3779B1;
            rack[i] = v0[i] = hash;
            v1[i] = i % 4 == 0 ? INT_EDGES[hash >>> 28] : hash >> i;
            flags[i] = hash < 0;
            bytes[i] = (byte) (i < 40 ? hash >>> 25 : hash >> 24);
            chars[i] = (char) (i < 40 ? hash >>> 25 : hash >> 16);
            shorts[i] = (short) (hash >> 9);
            longs[i] = i % 4 == 0 ? LONG_EDGES[hash >>> 28] : (long) hash * hash * hash;
            floats[i] = (float) (doubles[i] = i % 8 == 7 && i > 40 ? DOUBLE_EDGES[hash >>> 28] : (hash >> 20) / 3.0);
        }
        for (int i = 0; i < shelf.length; i++) shelf[i] = i == 5 ? new Leaf(i) : new Node(i);
        Memory.fill();
    }

    static void mixArrays() {
        long sum = count + 3 * published + 5 * staticB + 7 * staticC + 11 * staticS + (staticZ ? 13 : 0);
        for (int i = 0; i < LENGTH; i++) {
            sum = sum * 31 + v0[i] + 3L * v1[i] + 5 * bytes[i] + 7 * chars[i] + 11 * shorts[i] + longs[i]
                    + (flags[i] ? 13 : 0) + rack[i];
            sum += (sum >>> 32) + Float.floatToIntBits(floats[i]) + Double.doubleToLongBits(doubles[i]);
        }
        for (Node node : shelf) sum = sum * 31 + digest(node);
        mix(sum + Memory.hash());
    }

    static class Node implements Cloneable {
        int i;
        long l;
        double d;
        float f;
        byte b;
        char c;
        short s;
        boolean z;
        volatile int v;
        Node next;
        int[] array;
        Object any;

        Node(int i) { this.i = i; }
        Node(int i, Node next) { this.i = i; this.next = next; }

        int kind() { return 1; }
        Node copy() { return new Node(i, next); }
        Node nextOrSelf() { return next != null ? next : this; }
        synchronized int addLocked(int amount) { return i += amount; }

        Node twin() {
            try {
                return (Node) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static final class Leaf extends Node {
        Leaf(int i) { super(i); }
        @Override int kind() { return i; }
    }

    static final class Pair {
        final int first;
        final Node second;

        Pair(int first, Node second) { this.first = first; this.second = second; }
    }

    record Point(int x, long y) {}

    static final class Carrier extends RuntimeException {
        final Node node;

        Carrier(Node node) { super(null, null, false, false); this.node = node; }
    }

    /**
     * Makes an instance of a class nested in the program. No code names that class, so it is loaded only now, which can
     * break the assumptions of code that is already compiled.
     */
    Object late(String name) {
        try {
            return Class.forName(getClass().getName() + "$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Adds a value to the checksum. */
    static void mix(long value) {
        if (YIELDS) Yielder.offer();
        checksum = (checksum ^ value) * 0x9E3779B97F4A7C15L + (checksum >>> 29);
    }

    /** All NaNs count as one, since their bits may differ from tier to tier. */
    static void mix(double value) { mix(Double.doubleToLongBits(value)); }
    static void mix(boolean value) { mix(value ? 1 : 0); }

    /**
     * Adds an exception to the checksum. Its message and line numbers are slow to get, so they go in only sometimes.
     */
    static void mixThrown(Throwable e) {
        mix(e instanceof Carrier carrier ? digest(carrier.node) : e.getClass().getName().hashCode());
        if ((checksum & 15) != 0) return;
        if (e instanceof IndexOutOfBoundsException || e instanceof NegativeArraySizeException) {
            mix(e.toString().hashCode());
        }
        for (StackTraceElement frame : e.getStackTrace()) {
            if (frame.getClassName().startsWith("Program")) mix(frame.getLineNumber());
        }
    }

    static int index(int value, int length) { return (value >>> 1) % length; }
    static int total(int... values) { return values.length * values[0] + values[values.length - 1]; }
    static Node pick(Node a, Node b, int choice) { return (choice & 1) == 0 ? a : b; }

    static void leak(Object object) {
        mix(leaked == object);
        leaked = object;
    }

    static boolean hashIsStable(Object object) {
        int hash = System.identityHashCode(object);
        churn();
        return hash == System.identityHashCode(object);
    }

    static boolean survivesCollection(Node node) {
        WeakReference<Node> reference = new WeakReference<>(node);
        churn();
        return reference.get() == node;
    }

    /** Under -XX:StressGC, makes a collection likely. */
    static void churn() { scratch = new byte[8000]; }

    /** A hash of an object's contents, and of what it refers to, that does not depend on addresses. */
    static long digest(Object object) { return digest(object, 3); }

    private static long digest(Object object, int depth) {
        if (object == null || depth == 0) return 0;
        if (object instanceof int[] array) return Arrays.hashCode(array);
        if (object instanceof Node[] nodes) return digest(nodes[0], depth - 1) * 3 + (nodes[0] == nodes[1] ? 1 : 0);
        if (object instanceof Pair pair) return pair.first + digest(pair.second, depth - 1);
        if (object instanceof Point point) return point.x() * 31L + point.y();
        // Also check a box's identity: one with a small value must be the cached instance, however it was made.
        if (object instanceof Character box) return box == Character.valueOf(box) ? ~box : box;
        if (object instanceof Short box) return box == Short.valueOf(box) ? ~box : box;
        if (object instanceof Integer box) return box == Integer.valueOf(box) ? ~box : box;
        if (object instanceof Long box) return box == Long.valueOf(box) ? ~box : box;
        if (!(object instanceof Node n)) return 1;
        long fields = n.i + 3 * n.l + Double.doubleToLongBits(n.d + n.f) + 5 * n.b + 7 * n.c + 11 * n.s + 13 * n.v;
        long shape = (n.z ? 1 : 0) + (n.next == n ? 2 : 0) + (n.any == n.next ? 4 : 0) + n.kind();
        return fields + 17 * shape + 19 * digest(n.next, depth - 1) + digest(n.array, 1) + digest(n.any, depth - 1);
    }

    // In half of the runs, VmFlags forbids inlining most of the methods below. An object that is passed to one must
    // then really exist, on the stack or in the heap.

    static int read(Node node) { return node == null ? -1 : node.i + node.b + (node.next == null ? 0 : node.next.i); }
    static void link(Node from, Node to) { from.next = to; }
    static void scramble(int[] array, int seed) { array[index(seed, array.length)] ^= seed; }
    static int recurse(Node node, int depth) {
        return depth == 0 ? node.i : recurse(new Node(read(node)), depth - 1) + node.i++;
    }

    static void bump(Node node, int amount) {
        node.i += amount;
        if (YIELDS) Yielder.offer();
        node.l--;
    }

    static int sum(int[] array) {
        if (YIELDS) Yielder.offer();
        int sum = 0;
        for (int i = 0; i < Math.min(array.length, 8); i++) sum = sum * 31 + array[i];
        return sum;
    }

    static void leakNext(Node node) { leak(node.next); }
    static void leakTwin(Node node) { leak(node.twin()); }

    static void keepIf(Node node, boolean keeps) {
        if (keeps) leak(node);
    }

    static int readThenThrow(Node node, boolean fails) {
        node.i++;
        if (fails) throw new IllegalStateException();
        return node.i;
    }

    /** Never returns, unless by a StackOverflowError. */
    static int overflow(Node node) { return overflow(new Node(node.i)) + node.i; }

    /** More arguments of each kind than there are registers for. */
    static double spread(int a, double b, long c, float d, Node e, int f, double g, long h, float i, int j, double k,
            double l, Node m, float n, double o, byte p, double q, float r) {
        return a + 2 * b + 3 * c + 4 * d + e.i + 5 * f + 6 * g + 7 * h + 8 * i + 9 * j + k - l - m.i + n / 2
                + o / 3 - p + q / 5 - r;
    }
}
