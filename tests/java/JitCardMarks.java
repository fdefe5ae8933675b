// Flags: -Xbatch -Xmn1m -XX:+VerifyHeap -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitCardMarks::apart*
// Expect: compilation level={3,4} method=JitCardMarks::apartStoreTwice

/** A store marks the card where its object is now, although an earlier store marked where it was before it moved. */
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

    public static void main(String[] args) {
        for (int i = 1; i <= 20_000; i++) {
            Holder holder = new Holder();
            Object[] array = new Object[300];
            boolean moves = i % 2500 == 0;
            apartStoreTwice(holder, array, i, moves);
            for (int k = 0; moves && k < 3000; k++) garbage = new byte[1000];
            Check.equal(i, ((int[]) holder.link)[0]);
            Check.equal(i + 1, ((int[]) array[1])[0]);
        }
    }
}
