// Eager flags: -XX:-UseOnStackReplacement
// Expect: compilation level={3,4} method=JitMachineCode::{manyArguments,rotated,referencesAcrossAllocation}
// Expect: compilation level={3,4} method=JitMachineCode::{faults,valuesAtLandingPad,dense}
// Expect: trap level=4 method=JitMachineCode::faults reason=NullCheck
import java.util.concurrent.atomic.AtomicReference;

/** The places where register allocation meets the runtime: arguments, roots, faults and landing pads. */
public class JitMachineCode {
    static final class Box {
        int value;
        byte small;
        Box next;

        Box(int value) {
            this.value = value;
        }
    }

    static Object sink;

    static double manyArguments(int a, long b, double c, Box d, float e, int f, long g, double h, Box i, float j, int k,
            double l, double m, double n, double o, double p, float q, Box r, byte s) {
        return a + 2 * b + 3 * c + 4 * d.value + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i.value + 10 * j + 11 * k + 12 * l
                + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + 18 * r.value + 19 * s;
    }

    /** Every argument changes place, so the moves form cycles. */
    static long rotated(int turns, long a, long b, long c, long d, long e, long f, long g, double x, double y) {
        if (turns > 0) return rotated(turns - 1, g, a, b, c, d, e, f, y, x);
        return (((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g + (long) (x - y);
    }

    /** More references than registers live across an allocation, which may collect. */
    static int referencesAcrossAllocation(int seed) {
        Box a = new Box(seed), b = new Box(1), c = new Box(2), d = new Box(3), e = new Box(4), f = new Box(5), g = new Box(6);
        Box h = new Box(7), i = new Box(8), j = new Box(9), k = new Box(10), l = new Box(11), m = new Box(12), n = new Box(13);
        for (int turn = 0; turn < 14; turn++) {
            sink = new int[40 + turn];
            Box first = a;
            a = b; b = c; c = d; d = e; e = f; f = g; g = h; h = i; i = j; j = k; k = l; l = m; m = n; n = first;
        }
        return a.value - (b.value + c.value + d.value + e.value + f.value + g.value + h.value + i.value + j.value
                + k.value + l.value + m.value + n.value);
    }

    /** Each null is met by a different form of memory operand, with other values waiting in registers. */
    static int faults(Box added, Box compared, Box updated, Box stored, int seed) {
        int progress = seed;
        try {
            progress += added.value;
            if (compared.small == 3) progress += 10;
            updated.value += 5;
            progress += 100;
            stored.next = added;
            return progress;
        } catch (NullPointerException e) {
            return -progress;
        }
    }

    static void throwIf(boolean condition) {
        if (condition) throw new IllegalStateException();
    }

    static double valuesAtLandingPad(int step, double scale) {
        long whole = step * 3L;
        double part = scale / 2;
        try {
            throwIf(step % 3 == 0);
            whole += 1000;
            part *= 4;
            throwIf(step % 3 == 1);
            return 0;
        } catch (IllegalStateException e) {
            return whole + part;
        }
    }

    static int dense(int key) {
        return switch (key) {
            case -1 -> 5;
            case 0, 4 -> 6;
            case 1 -> key + 6;
            case 2 -> 8;
            case 3 -> 9;
            case 5 -> 10;
            default -> -key;
        };
    }

    static int negativeBytesIndexNothing(byte[] bytes, int[] table, long wide) {
        return table[bytes[0] + 130] + table[(int) wide];
    }

    public static void main(String[] args) {
        Box one = new Box(1);
        one.small = 3;
        double[] edges = {Double.NaN, 1e30, -1e30, -2147483648.0, -0.9};
        int[] asInts = {0, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE, 0};
        long[] asLongs = {0, Long.MAX_VALUE, Long.MIN_VALUE, Integer.MIN_VALUE, 0};
        int[] cases = {2, 5, 6, 7, 8, 9, 6, 10, -6};
        AtomicReference<Box> shared = new AtomicReference<>(one);
        for (int i = 0; i < 30_000; i++) {
            Check.equal(151.0 + i, manyArguments(i, 1, 1, one, 1, 1, 1, 1, one, 1, 1, 1, 1, 1, 1, 1, 1, one, (byte) -1));
            Check.equal(5671234 - 8, rotated(3, 1, 2, 3, 4, 5, 6, 7, 9, 1));
            Check.equal(i - 91, referencesAcrossAllocation(i));
            Check.equal(i + 111, faults(one, one, new Box(0), new Box(0), i));
            Check.equal(i % 3 == 2 ? 0 : i * 3 + (i % 3 == 0 ? 0.5 : 1002), valuesAtLandingPad(i, 1));
            Check.equal(cases[i % 9], dense(i % 9 - 2));
            Check.equal(asInts[i % 5], (int) edges[i % 5]);
            Check.equal(asLongs[i % 5], (long) (float) edges[i % 5]);
            Check.equal(cases[2] + cases[1], negativeBytesIndexNothing(new byte[] {-128}, cases, -1L << 32 | 1));
            Box fresh = new Box(i);
            Check.that(shared.compareAndSet(shared.get(), fresh) && shared.getAndSet(one) == fresh, "atomics keep references");
        }
        Check.equal(-7, faults(null, one, one, one, 7));
        Check.equal(-8, faults(one, null, one, one, 7));
        Check.equal(-18, faults(one, one, null, one, 7));
        Check.equal(-118, faults(one, one, new Box(0), null, 7));
    }
}
