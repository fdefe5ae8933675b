// Flags: -XX:CompileThresholdScaling=0.05 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Litmus*::race* -Xmn1m
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** A field of an object that is shown in a race holds zero or a value written to it, never what a dead object left. */
public class LitmusFreshObjects {
    static final class Cell {
        long wide;
        int low, high;
    }

    static long[] litter;
    static Cell shown = new Cell();

    /** The first values stand in for the zeroes, and look dead because they are overwritten. */
    static void raceShowThenRewrite(long x) {
        Cell cell = new Cell();
        cell.wide = cell.low = cell.high = 1;
        shown = cell;
        long slow = ~x / (x >>> 7 | 1) / (x >>> 61 | 1) / (x >>> 59 | 1);
        cell.wide = cell.low = cell.high = 1 + (int) (slow & 1);
    }

    void write(int[] seen) {
        Arrays.fill(litter = new long[10_000], -1);
        for (int turn = 0; turn < Duel.TURNS; turn++) raceShowThenRewrite(turn);
    }

    void read(int[] seen) {
        for (int look = 0; look < 8 * Duel.TURNS; look++) {
            VarHandle.acquireFence();
            Cell cell = shown;
            if (((cell.wide | cell.low | cell.high) & ~3) != 0) seen[1] = -1;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Duel.playAll(new Duel<>("a new object shows only its own values", LitmusFreshObjects::new,
                                LitmusFreshObjects::write, LitmusFreshObjects::read, Duel::noneIsNegative));
    }
}
