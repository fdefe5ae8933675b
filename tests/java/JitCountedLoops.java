// Eager flags: -XX:-UseOnStackReplacement -XX:Tier4InvocationThreshold=1000
// Eager flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitCountedLoops::*
// Expect: compilation level=4 method=JitCountedLoops::{untilEqual,inclusive,twoCounters,longCounter,cursor,sumOf}
// Expect: trap level=4 reason=Predicate method=JitCountedLoops::{untilEqual,inclusive,twoCounters,longCounter,cursor}
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Loops whose checks have moved before them still fail in the right turn, with all earlier turns done. */
public class JitCountedLoops {
    static final int LENGTH = 200;

    static class Cursor {
        int position;
    }

    /** Each sets the first `count` elements to 1. */
    interface Filler {
        void fill(int[] array, int count);
    }

    static void untilEqual(int[] array, int count) {
        for (int i = 0; i != count; i++) array[i] = 1;
    }

    static void inclusive(int[] array, int count) {
        for (int i = 0; ; i++) {
            array[i] = 1;
            if (i == count - 1) break;
        }
    }

    static void twoCounters(int[] array, int count) {
        int i = 0;
        while (count-- > 0) array[i++] = 1;
    }

    static void longCounter(int[] array, long count) {
        for (long i = 1L << 32; i < (1L << 32) + count; i++) array[(int) i] = 1;
    }

    static void cursor(int[] array, int count, Cursor cursor) {
        while (cursor.position < count) array[cursor.position++] = 1;
    }

    static int sumOf(ByteBuffer buffer, int end, int[] progress) {
        int sum = 0;
        for (int i = 0; i < end; i += 4) {
            sum += buffer.getInt(i);
            progress[0] = i;
        }
        return sum;
    }

    static void check(Filler filler, int count) {
        int[] array = new int[LENGTH];
        if (count >= 0 && count <= LENGTH) {
            filler.fill(array, count);
        } else {
            Check.thrown(ArrayIndexOutOfBoundsException.class, () -> filler.fill(array, count));
        }
        int[] expected = new int[LENGTH];
        Arrays.fill(expected, 0, count >= 0 && count <= LENGTH ? count : LENGTH, 1);
        Check.same(expected, array);
    }

    static void warmUpAndFail(Filler filler, int... badCounts) {
        for (int call = 0; call < 400; call++) check(filler, 1 + call % LENGTH);
        for (int count : badCounts) check(filler, count);
    }

    static void buffers() {
        ByteBuffer[] buffers = {ByteBuffer.allocate(LENGTH), ByteBuffer.allocateDirect(LENGTH)};
        for (ByteBuffer buffer : buffers) {
            while (buffer.hasRemaining()) buffer.putInt(3);
        }
        int[] progress = new int[1];
        for (int call = 0; call < 600; call++) Check.equal(3 * LENGTH / 4, sumOf(buffers[call & 1], LENGTH, progress));
        for (ByteBuffer buffer : buffers) {
            Check.thrown(IndexOutOfBoundsException.class, () -> sumOf(buffer.limit(LENGTH - 1), LENGTH, progress));
            Check.equal(LENGTH - 8, progress[0]);
        }
    }

    public static void main(String[] args) {
        warmUpAndFail(JitCountedLoops::untilEqual, -1, LENGTH + 1);
        warmUpAndFail(JitCountedLoops::inclusive, LENGTH + 1, -1);
        warmUpAndFail(JitCountedLoops::twoCounters, LENGTH + 1, Integer.MAX_VALUE);
        warmUpAndFail(JitCountedLoops::longCounter, Integer.MAX_VALUE, LENGTH + 1);
        Cursor cursor = new Cursor();
        warmUpAndFail((array, count) -> {
            cursor.position = 0;
            cursor(array, count, cursor);
        }, LENGTH + 1, LENGTH + 9);
        Check.equal(LENGTH + 1, cursor.position);
        buffers();
    }
}
