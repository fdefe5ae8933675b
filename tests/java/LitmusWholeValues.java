// Flags: -XX:CompileThresholdScaling=0.05 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Litmus*::race*
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** No thread sees a value that is made of parts of two, even where an update changes only one byte of it. */
public class LitmusWholeValues {
    static final float SMALL = 1.1f, LARGE = 3e10f;
    static final int FIRST = 0x11223344, SECOND = 0x6A5B4C3D, FLAG = 0x8000;
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);

    final float[] floats = {SMALL};
    final int[] ints = {FIRST};
    final int[] many = new int[4096];

    static void raceAbs(float[] floats) { floats[0] = Math.abs(floats[0]); }
    static void raceFlipByHandle(int[] ints) { ELEMENT.set(ints, 0, (int) ELEMENT.get(ints, 0) ^ FLAG); }
    static void raceShift(int[] many, int by) { System.arraycopy(many, by, many, 0, many.length - by); }

    /** Without a branch it would be trivial, and stay at level 1. */
    static void raceFlip(int[] ints) {
        if (ints.length > 0) ints[0] ^= FLAG;
    }

    static int judge(int value) { return value == 0 || (value & ~FLAG) == FIRST || (value & ~FLAG) == SECOND ? 0 : -1; }

    void update(int[] seen) {
        for (int turn = 0; turn < 4 * Duel.TURNS; turn++) {
            raceAbs(floats);
            raceFlip(ints);
            raceFlipByHandle(ints);
        }
    }

    void overwrite(int[] seen) {
        for (int turn = 1; turn <= Duel.TURNS; turn++) {
            floats[0] = turn % 2 == 0 ? SMALL : -LARGE;
            ints[0] = turn % 2 == 0 ? FIRST : SECOND;
            VarHandle.fullFence();
            float size = Math.abs(floats[0]);
            seen[turn] = size == SMALL || size == LARGE ? judge(ints[0]) : -1;
        }
    }

    void copy(int[] seen) {
        for (int turn = 0; turn < Duel.TURNS / 4; turn++) {
            raceShift(many, 1 + turn % 3 * 1023);
            seen[1 + turn] = judge(many[turn * 37 % many.length]);
        }
    }

    void fillAndRead(int[] seen) {
        for (int turn = 1; turn <= Duel.TURNS; turn++) {
            int index = turn * 61 % (many.length - 16);
            Arrays.fill(many, index, index + 16, turn % 2 == 0 ? FIRST : SECOND);
            seen[turn] = judge(many[turn * 29 % many.length]);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Duel.playAll(new Duel<>("an update stores a whole element", LitmusWholeValues::new, LitmusWholeValues::update,
                                LitmusWholeValues::overwrite, Duel::noneIsNegative),
                     new Duel<>("a copy moves whole elements", LitmusWholeValues::new, LitmusWholeValues::copy,
                                LitmusWholeValues::fillAndRead, Duel::noneIsNegative));
    }
}
