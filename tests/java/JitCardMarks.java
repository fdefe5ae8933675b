// Flags: -Xbatch -Xmn1m -XX:+VerifyHeap -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitCardMarks::apart*
// Expect: compilation level={3,4} method=JitCardMarks::{apartStoreTwice,apartFill,apartFillDown}

/** Compiled stores leave dirty every card that the collector needs. */
public class JitCardMarks {
    static final class Holder { Object link; }

    static Object garbage;

    static void apartMove(boolean moves) {
        if (moves) System.gc();
    }

    static void apartStoreTwice(Holder holder, Object[] array, int value, boolean moves) {
        holder.link = array[1] = new int[] {-1};
        apartMove(moves);
        holder.link = new int[] {value};
        array[1] = new int[] {value + 1};
    }

    static void apartFill(Object[] array, int from, int to, Object value) {
        for (int i = from; i < to; i++) array[i + 1] = value;
    }

    static void apartFillDown(Object[] array, int from, int to, Object value) {
        int i = to;
        do array[i] = value; while (--i > from);
    }

    static void collectYoung() {
        for (int i = 0; i < 3000; i++) garbage = new byte[1000];
    }

    /** A loop's cards are marked at once. Its ends fall on every side of a card's border. */
    static void loopsMarkBothEnds() {
        Object[] array = new Object[1000];
        System.gc();
        for (int round = 0; round < 6000; round++) {
            int from = round / 2 % 130, to = from + 300;
            if (round % 2 == 0) apartFill(array, from, to, new int[] {round});
            else apartFillDown(array, from, to, new int[] {round});
            if (round < 5740) continue;
            collectYoung();
            for (int i = from + 1; i <= to; i++) Check.equal(round, ((int[]) array[i])[0]);
            java.util.Arrays.fill(array, null);
        }
    }

    public static void main(String[] args) {
        storesMarkTheNewPlace();
        loopsMarkBothEnds();
    }

    /** A store marks the card where its object is now, although an earlier store marked where it was before it moved. */
    static void storesMarkTheNewPlace() {
        for (int i = 1; i <= 20_000; i++) {
            Holder holder = new Holder();
            Object[] array = new Object[300];
            boolean moves = i % 2500 == 0;
            apartStoreTwice(holder, array, i, moves);
            if (moves) collectYoung();
            Check.equal(i, ((int[]) holder.link)[0]);
            Check.equal(i + 1, ((int[]) array[1])[0]);
        }
    }
}
