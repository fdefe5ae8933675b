// Flags: -XX:CompileThresholdScaling=0.05 -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Safepoint*::*
// Expect: compilation level=4 method=SafepointSlowTurns::{copy,search,call}
import java.util.List;

/** A counted loop whose turns are slow lets a safepoint in before its end, which lies minutes ahead. */
public class SafepointSlowTurns {
    static final int TURNS = 60_000;

    /** Sets each element of `done` after a turn whose cost grows with the array or the text. */
    interface Loop { void run(int[] done, long[] array, String text); }

    static void copy(int[] done, long[] array, String text) {
        for (int i = 0; i < done.length; i++) {
            System.arraycopy(array, 0, array, 1, array.length - 1);
            done[i] = 1;
        }
    }

    static void search(int[] done, long[] array, String text) {
        for (int i = 0; i < done.length; i++) done[i] = -text.indexOf("ab", i & 1);
    }

    static void call(int[] done, long[] array, String text) {
        for (int i = 0; i < done.length; i++) done[i] = shift(array);
    }

    /** Has neither a loop nor a Java call, and so no poll. */
    static int shift(long[] array) {
        System.arraycopy(array, 0, array, 1, array.length - 1);
        return 1;
    }

    @SuppressWarnings("removal")
    public static void main(String[] args) throws InterruptedException {
        long[] large = new long[2 << 20];
        String text = "a".repeat(4 << 20);
        for (Loop loop : List.<Loop>of(SafepointSlowTurns::copy, SafepointSlowTurns::search, SafepointSlowTurns::call)) {
            for (int i = 0; i < 2000; i++) loop.run(new int[40], new long[4], "aaaa");
            int[] done = new int[TURNS];
            Thread thread = Racing.start(0, List.of(() -> loop.run(done, large, text))).get(0);
            while (done[0] == 0) Thread.sleep(1);
            if (Release.CAN_SUSPEND) thread.suspend();
            else System.gc();
            Check.equal(0, done[TURNS - 1]);
        }
    }
}
