// Flags: -Xmn2m -XX:CompileThresholdScaling=0.05 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Litmus*::race*
import java.util.Arrays;
import java.util.function.IntSupplier;

/** An object that arrives through a data race has its class, its final fields, and nothing of the memory's last use. */
public class LitmusPublication {
    static final int TURNS = Duel.TURNS;
    static final int[] ONES = {1, 1, 1, 1, 1, 1, 1, 1};

    static final class Frozen {
        final int value;
        final long negated;
        final int[] reachable;

        Frozen(int value) {
            this.value = value;
            negated = -value;
            reachable = new int[] {value};
        }
    }

    static final class Loose implements Cloneable {
        int one = 1;
        int untouched;

        Loose copy() {
            try {
                return (Loose) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    Frozen frozen = new Frozen(1);
    IntSupplier lambda = capture(1);
    Loose loose = new Loose();
    int[] array = ONES;
    String text = "ab";
    Long box = 1000L;
    volatile int pace;  // Its load makes a reader load the plain fields again.

    static IntSupplier capture(int value) { return () -> value; }

    static void racePublishFinals(LitmusPublication s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.frozen = new Frozen(i); s.lambda = capture(i); seen[i] = s.pace; }
    }

    /** Escape analysis allocates it only in the branch. */
    static void racePublishLate(LitmusPublication s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            Frozen frozen = new Frozen(i);
            if (i % 4 == 0) s.frozen = frozen;
            seen[i] = frozen.value + s.pace;
        }
    }

    static void raceReadFinals(LitmusPublication s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            Frozen f = s.frozen;
            seen[i] = f.value - 1 | -((int) -f.negated ^ f.value) | -(f.reachable[0] ^ f.value)
                    | s.lambda.getAsInt() - 1 | s.pace;
        }
    }

    static void racePublishPlain(LitmusPublication s, int[] seen) {
        Loose original = new Loose();
        for (int i = 1; i <= TURNS; i++) {
            s.loose = i % 2 == 0 ? new Loose() : original.copy();
            s.array = i % 3 == 0 ? new int[8 + i % 50] : i % 3 == 1 ? ONES.clone() : Arrays.copyOf(ONES, 8 + i % 50);
            seen[i] = s.pace;
        }
    }

    static void raceReadPlain(LitmusPublication s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            Loose loose = s.loose;
            int[] array = s.array;
            int stray = (loose.one | array[0] | array[array.length - 1]) & ~1 | loose.untouched;
            seen[i] = stray | -stray | array.length - 8 | s.pace;
        }
    }

    static void racePublishValues(LitmusPublication s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.text = "a" + i % 10; s.box = 1000L + i; seen[i] = s.pace; }
    }

    static void raceReadValues(LitmusPublication s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            String text = s.text;
            seen[i] = -(text.charAt(0) ^ 'a') | text.charAt(1) - '0' | (int) (s.box - 1000) | s.pace;
        }
    }

    static Duel<LitmusPublication> duel(String name, Duel.Actor<LitmusPublication> writer, Duel.Actor<LitmusPublication> reader) {
        return new Duel<>(name, LitmusPublication::new, writer, reader, Duel::noneIsNegative);
    }

    public static void main(String[] args) throws InterruptedException {
        Duel.playAll(
            duel("final fields are set", LitmusPublication::racePublishFinals, LitmusPublication::raceReadFinals),
            duel("so are those of a late allocation", LitmusPublication::racePublishLate, LitmusPublication::raceReadFinals),
            duel("other fields are set or zero", LitmusPublication::racePublishPlain, LitmusPublication::raceReadPlain),
            duel("strings and boxes are whole", LitmusPublication::racePublishValues, LitmusPublication::raceReadValues));
    }
}
