// Eager flags: -XX:-UseOnStackReplacement -XX:+PrintLLVM -XX:PrintFilter=JitSetTests::count*
// Expect: compilation level=4 method=JitSetTests::count descriptor=(I{C,B,I})I
// Expect: compilation level=4 method=JitSetTests::countFarApart
// Expect output: lshr i64 1048593,
// Expect output: lshr i64 -9223372036586340351,

/** Tests of membership in a small set of constants, which level 4 turns into tests of one bit. */
public class JitSetTests {
    static int count(int total, char c) { return c == 'a' || c == 'e' || c == 'u' ? total + 1 : total; }

    static int count(int total, byte b) { return b == -128 || b == -100 || b == -65 ? total + 1 : total; }

    static int count(int total, int i) {
        return switch (i) {
            case Integer.MAX_VALUE - 63, Integer.MAX_VALUE - 2, Integer.MAX_VALUE -> total + 1;
            default -> total;
        };
    }

    /** One too wide for a mask. */
    static int countFarApart(int total, int i) { return i == -1 || i == 5 || i == 63 ? total + 1 : total; }

    public static void main(String[] args) {
        for (int round = 0; round < 200; round++) {
            int chars = 0, bytes = 0, ints = 0, farApart = 0;
            for (int i = -128; i < 128; i++) {
                chars = count(chars, (char) i);
                bytes = count(bytes, (byte) i);
                ints = count(ints, Integer.MAX_VALUE + i);
                farApart = countFarApart(farApart, i);
            }
            Check.same(new int[] {3, 3, 3, 3}, new int[] {chars, bytes, ints, farApart});
        }
    }
}
