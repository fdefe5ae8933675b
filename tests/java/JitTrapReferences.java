// Flags: -XX:StressGC=20000 -XX:CompileThresholdScaling=0.1 -Xbatch
// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitTrapReferences::sum
// Expect: allocation level=4 method=JitTrapReferences::sum fate={scalar,stack}
// Expect: trap level=4 method=JitTrapReferences::sum reason=Unreached

/** A trap's references may be in registers, and must survive the collections that rebuilding its frame causes. */
public class JitTrapReferences {
    record Link(int value, Link next) {}

    static int sum(Link a, Link b, int[] array, int turn, int rareTurn) {
        Link c = a.next, d = b.next, e = c.next, fresh = new Link(turn, d);
        int[] scratch = new int[100];
        scratch[turn % 100] = e.value;
        int sum = c.value + d.value + array[0];
        if (turn == rareTurn) {
            System.gc();
            Check.that(fresh.next == b.next && e == a.next.next, "the references keep their identity");
            sum += c.value + d.value + e.value + fresh.value + scratch[turn % 100];
        }
        return sum;
    }

    public static void main(String[] args) {
        for (int turn = 0; turn <= 2000; turn++) {
            Link a = new Link(1, new Link(2, new Link(3, null))), b = new Link(4, new Link(5, null));
            Check.equal(turn == 2000 ? 2026 : 13, sum(a, b, new int[] {6}, turn, 2000));
        }
    }
}
