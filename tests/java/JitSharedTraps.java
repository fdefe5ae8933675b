// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitSharedTraps::pick
// Expect: trap level=4 method=JitSharedTraps::pick reason={BoundsCheck,ClassCheck,DivideByZero,NullCheck}

/** Guards that share a trap: whichever fails, each effect before it has happened exactly once. */
public class JitSharedTraps {
    static int calls;

    static int pick(int[] first, int[] second, Object text, int index, int divisor) {
        calls++;
        int sum = first[index] + second[index] / divisor + ((String) text).length();
        System.arraycopy(first, 0, first, 1, 3);
        return sum + second[index + 1];
    }

    static int pick(int[] second, Object text, int index, int divisor, int[] firstAfterwards) {
        int[] first = {1, 2, 3, 4};
        int before = calls;
        try {
            return pick(first, second, text, index, divisor);
        } finally {
            Check.equal(before + 1, calls);
            for (int i = 0; i < first.length; i++) Check.equal(firstAfterwards[i], first[i]);
        }
    }

    public static void main(String[] args) {
        int[] second = {10, 20, 30}, untouched = {1, 2, 3, 4}, shifted = {1, 1, 2, 3};
        Check.Action[] failures = {
            () -> Check.thrown(ArrayIndexOutOfBoundsException.class, () -> pick(second, "ab", 2, 1, shifted)),
            () -> Check.thrown(ClassCastException.class, () -> pick(second, 5, 0, 1, untouched)),
            () -> Check.thrown(ArithmeticException.class, () -> pick(second, "ab", 0, 0, untouched)),
            () -> Check.thrown(ArrayIndexOutOfBoundsException.class, () -> pick(second, "ab", 3, 1, untouched)),
            () -> Check.thrown(NullPointerException.class, () -> pick(null, "ab", 0, 1, untouched))};
        for (Check.Action failure : failures) {
            for (int turn = 0; turn < 3000; turn++) Check.equal(2 + 10 + 2 + 30, pick(second, "ab", 1, 2, shifted));
            try {
                failure.run();
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }
}
