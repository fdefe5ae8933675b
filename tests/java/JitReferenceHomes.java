// Flags: -Xmn1m -XX:StressDeopt=3001 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitReferenceHomes::*
// Eager flags: -XX:-UseOnStackReplacement -XX:Tier4InvocationThreshold=300 -XX:+PrintLLVM
// Eager flags: -XX:PrintFilter=JitReferenceHomes::*
// Expect: compilation level=4 method=JitReferenceHomes::{rotate,oneAfterAnother,inHandler}
// Expect output: load atomic volatile ptr addrspace(1)

/** References that wait on the stack during calls follow their objects, which those calls move. */
public class JitReferenceHomes {
    record Cell(int value, Cell next) {}

    static Object garbage;

    static Cell cell(int value, Cell next) {
        garbage = new byte[3000];
        return new Cell(value, next);
    }

    /** Each turn passes the references on to other variables. */
    static int rotate(Cell a, Cell b, int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i++) {
            Cell c = cell(values[i], a);
            a = b;
            b = cell(c.value + 1, c);
            values[i] += a.value;
            sum = 3 * sum + b.next.next.value;
        }
        return sum;
    }

    /** The lives do not overlap, so the references can share a slot. */
    static int oneAfterAnother(int value) {
        Cell first = cell(value, null);
        cell(0, null);
        Cell second = cell(first.value + 1, null);
        cell(0, null);
        Cell third = value % 2 == 0 ? cell(second.value + 1, second) : null;
        cell(0, null);
        return third == null ? -1 : third.value + third.next.value;
    }

    static void refuseOdd(int value) {
        if (cell(value, null).value % 2 != 0) throw new IllegalStateException();
    }

    static int inHandler(Cell kept) {
        Cell latest = kept;
        try {
            refuseOdd(kept.value);
            latest = cell(kept.value / 2, kept);
            refuseOdd(latest.value);
            return 0;
        } catch (IllegalStateException e) {
            return kept.value + latest.value;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) {
            int[] values = {i, 10, 20};
            Check.equal(9 * 1 + 3 * 2 + (i + 1), rotate(cell(1, null), cell(2, null), values));
            Check.same(new int[] {i + 2, i + 11, 31}, values);
            Check.equal(i % 2 == 0 ? 2 * i + 3 : -1, oneAfterAnother(i));
            Check.equal(i % 2 != 0 ? 2 * i : i % 4 != 0 ? i + i / 2 : 0, inHandler(cell(i, null)));
        }
    }
}
