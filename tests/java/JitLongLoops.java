// Flags: -XX:StressDeopt=40
// Eager flags: -XX:Tier4InvocationThreshold=300 -XX:Tier4BackEdgeThreshold=3000 -XX:PrintIR=strips
// Eager flags: -XX:PrintFilter=JitLongLoops::*
// Expect: compilation level=4 method=JitLongLoops::{rising,falling}
// Expect output: Select i32 lt
// Expect output: Select i32 gt
// Expect: trap level=4 method=JitLongLoops::falling reason=Predicate

/** Loops that run in strips take exactly the turns of their source, also at the ends of the int range. */
public class JitLongLoops {
    static long rising(int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) sum += i;
        return sum;
    }

    static long falling(int from, int to) {
        long sum = 0;
        for (int i = from; i >= to; i -= 3) {
            if (i >>> 30 == 1) return ~sum;  // It has wrapped around.
            sum += i;
        }
        return sum;
    }

    static long series(long first, long step, long count) {
        return count * first + step * count * (count - 1) / 2;
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 120; turn++) {
            int count = 4090 * (turn % 4) + turn % 25;
            Check.equal(series(-turn, 1, count), rising(-turn, count - turn));
            Check.equal(series(Integer.MAX_VALUE - count, 1, count), rising(Integer.MAX_VALUE - count, Integer.MAX_VALUE));
            Check.equal(series(3 * count, -3, count + 1), falling(3 * count, 0));
        }
        Check.equal(0, rising(Integer.MAX_VALUE, Integer.MIN_VALUE));
        int start = Integer.MIN_VALUE + 30_000;
        Check.equal(~series(start, -3, 10_001), falling(start, Integer.MIN_VALUE));
    }
}
