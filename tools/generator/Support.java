import java.lang.ref.WeakReference;
import java.util.Arrays;

/** What generated programs are made of. Each program gets its own copy, and so its own profiles and class hierarchy. */
public class Support {
    static final int TURNS = 2000;

    static long checksum;
    static Object leaked;
    static final Node old = new Node(-1);
    static Visitor visitor = new Visitor();
    static final int[] v0 = new int[72], v1 = new int[72];
    static int[] alias = v0;
    static final byte[] bytes = new byte[72];
    static final char[] chars = new char[72];
    static final double[] doubles = new double[72];

    static class Node {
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

    /** Keeps nothing, and has no subclass until {@link #lateVisitor} loads one. */
    static class Visitor {
        int visit(Node node) { return read(node); }
    }

    static final class Keeper extends Visitor {
        @Override int visit(Node node) { leak(node); return 1; }
    }

    static final class Changer extends Visitor {
        @Override int visit(Node node) { return node.i++; }
    }

    static Visitor lateVisitor(int choice) {
        try {
            String name = (choice & 1) == 0 ? "Support$Keeper" : "Support$Changer";
            return (Visitor) Class.forName(name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void mix(long value) { checksum = (checksum ^ value) * 0x9E3779B97F4A7C15L + (checksum >>> 29); }
    static void mix(double value) { mix(Double.doubleToLongBits(value)); }
    static void mix(boolean value) { mix(value ? 1 : 0); }

    static void mix(RuntimeException e) {
        mix(e instanceof Carrier carrier ? digest(carrier.node) : e.getClass().getName().hashCode());
        if ((checksum & 15) != 0) return;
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
    static Object scratch;

    static long digest(Object object) { return digest(object, 3); }

    private static long digest(Object object, int depth) {
        if (object == null || depth == 0) return 0;
        if (object instanceof int[] array) return Arrays.hashCode(array);
        if (object instanceof Node[] nodes) return digest(nodes[0], depth - 1) * 3 + (nodes[0] == nodes[1] ? 1 : 0);
        if (object instanceof Pair pair) return pair.first + digest(pair.second, depth - 1);
        if (object instanceof Point point) return point.x() * 31L + point.y();
        if (!(object instanceof Node n)) return 1;
        long fields = n.i + 3 * n.l + Double.doubleToLongBits(n.d + n.f) + 5 * n.b + 7 * n.c + 11 * n.s + 13 * n.v;
        long shape = (n.z ? 1 : 0) + (n.next == n ? 2 : 0) + (n.any == n.next ? 4 : 0) + n.kind();
        return fields + 17 * shape + 19 * digest(n.next, depth - 1) + digest(n.array, 1) + digest(n.any, depth - 1);
    }

    // The runner keeps the methods from here on out of line in half of the runs, so their arguments need addresses.

    static int read(Node node) { return node == null ? -1 : node.i + node.b + (node.next == null ? 0 : node.next.i); }
    static void bump(Node node, int amount) { node.i += amount; node.l--; }
    static void link(Node from, Node to) { from.next = to; }
    static void scramble(int[] array, int seed) { array[index(seed, array.length)] ^= seed; }
    static int recurse(Node node, int depth) { return depth == 0 ? node.i : recurse(new Node(read(node)), depth - 1) + node.i++; }

    static int sum(int[] array) {
        int sum = 0;
        for (int i = 0; i < Math.min(array.length, 8); i++) sum = sum * 31 + array[i];
        return sum;
    }

    static void keepIf(Node node, boolean keeps) {
        if (keeps) leak(node);
    }

    static int readThenThrow(Node node, boolean fails) {
        node.i++;
        if (fails) throw new IllegalStateException();
        return node.i;
    }

    interface Body {
        int run(int turn, int x, Node given, int[] input);
    }

    /** Calls the body often enough to reach every level, and sums up all that it has left behind. */
    static long drive(Body body) {
        for (int i = 0; i < v0.length; i++) {
            v1[i] = v0[i] = i * 0x9E3779B1;
            chars[i] = (char) (bytes[i] = (byte) v0[i]);
            doubles[i] = i / 3.0;
        }
        for (int turn = 0; turn < TURNS; turn++) {
            Node given = new Node(turn * 3);
            int[] input = {turn, -turn, 5};
            try {
                mix(body.run(turn, turn * 0x9E3779B1 >> (turn & 31), given, input));
            } catch (RuntimeException e) {
                mix(e);
            }
            mix(digest(given) + digest(input) + digest(leaked) + digest(old));
            mix(Thread.holdsLock(given) || leaked != null && Thread.holdsLock(leaked));
            alias = turn % 5 == 0 ? v1 : v0;
            if (turn % 50 == 49) {
                mix(Arrays.hashCode(v0) + Arrays.hashCode(v1) + Arrays.hashCode(bytes) + Arrays.hashCode(chars));
                mix(Arrays.hashCode(doubles));
                for (int i = 0; i < v0.length; i++) v0[i] += i * turn;
            }
        }
        return checksum;
    }
}
