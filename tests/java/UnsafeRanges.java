// Flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import java.util.Arrays;
import java.util.function.IntConsumer;
import jdk.internal.misc.Unsafe;

/** Unsafe fills, copies and swaps exactly the range that it is given, and a racing reader sees only whole values. */
public class UnsafeRanges {
    static final Unsafe U = Unsafe.getUnsafe();
    static final long BYTES = sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET, LONGS = sun.misc.Unsafe.ARRAY_LONG_BASE_OFFSET;
    static final int WORDS = 1024;

    static void fill(int start, int length) {
        byte[] actual = new byte[length + 16], expected = actual.clone();
        U.setMemory(actual, BYTES + start, length, (byte) -3);
        Arrays.fill(expected, start, start + length, (byte) -3);
        Check.same(expected, actual);
    }

    static void swapOverlapping(int size, int from, int to) {
        byte[] actual = new byte[64];
        for (int i = 0; i < actual.length; i++) actual[i] = (byte) i;
        byte[] expected = actual.clone();
        for (int i = 0; i < 24; i++) expected[to + i] = actual[from + (i ^ size - 1)];
        U.copySwapMemory(actual, BYTES + from, actual, BYTES + to, 24, size);
        Check.same(expected, actual);
    }

    /** Each turn of the writer leaves `shared` full of 0 or of `other`. */
    static void race(long[] shared, long other, IntConsumer writer) throws InterruptedException {
        Arrays.fill(shared, 0);
        Thread thread = new Thread(() -> {
            for (int turn = 0; turn < 4000; turn++) writer.accept(turn & 1);
        });
        thread.start();
        for (int i = 0; thread.isAlive(); i = (i + 7) % WORDS) {
            long seen = U.getLongVolatile(shared, LONGS + 8L * i);
            if (seen != 0) Check.equal(other, seen);
        }
        thread.join();
        Check.equal(other, shared[WORDS - 1]);
    }

    public static void main(String[] args) throws Exception {
        for (int start = 0; start < 8; start++) {
            for (int length = 0; length < 24; length++) {
                fill(start, length);
                fill(start, 250 + length);
            }
        }
        for (int size = 2; size <= 8; size *= 2) {
            for (int to = 0; to <= 36; to++) swapOverlapping(size, 9, to);
        }

        long value = 0x0102030405060708L;
        long[] shared = new long[WORDS];
        long[][] sources = new long[2][WORDS];
        Arrays.fill(sources[1], value);
        race(shared, -1, turn -> U.setMemory(shared, LONGS, 8 * WORDS, (byte) -turn));
        race(shared, value, turn -> U.copyMemory(sources[turn], LONGS, shared, LONGS, 8 * WORDS));
        race(shared, Long.reverseBytes(value), turn -> U.copySwapMemory(sources[turn], LONGS, shared, LONGS, 8 * WORDS, 8));
    }
}
