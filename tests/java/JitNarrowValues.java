// Eager flags: -XX:-UseOnStackReplacement
// Expect: compilation level={3,4} method=JitNarrowValues::{store,bytesAre,shortsAre,charsAre,crossings}

/** Bytes, shorts and chars widen rightly from a field, a static, an element or a result, whatever lies beside them. */
public class JitNarrowValues {
    static final int[] EDGES = {0, 1, -1, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFF, 0x12348081, Integer.MIN_VALUE};

    static byte staticByte;
    static short staticShort;
    static char staticChar;
    byte b, besideB = 0x55;
    short s, besideS = 0x5555;
    char c, besideC = 0x5555;
    final byte[] bytes = {0, 0x55, 0x55, 0x55};
    final short[] shorts = {0, 0x5555};
    final char[] chars = {0, 0x5555};

    void store(int value) {
        bytes[0] = staticByte = b = (byte) value;
        shorts[0] = staticShort = s = (short) value;
        chars[0] = staticChar = c = (char) value;
    }

    static byte toByte(int value) { return (byte) value; }
    static short toShort(int value) { return (short) value; }
    static char toChar(int value) { return (char) value; }

    // Each conversion has a load of its own, which a back end may fold into it.
    boolean bytesAre(int x) {
        return (double) b == x & (float) bytes[0] == x & (long) staticByte == x & bytes[0] + x == 2 * x & toByte(x) == b;
    }

    boolean shortsAre(int x) {
        return (float) s == x & (double) shorts[0] == x & (long) staticShort == x & shorts[0] * 3 == 3 * x & toShort(x) == s;
    }

    boolean charsAre(int x) {
        return (long) c == x & (double) chars[0] == x & (float) staticChar == x & (chars[0] ^ x) == 0 & toChar(x) == c;
    }

    boolean crossings(int asByte, int asShort) {
        return (char) b == (asByte & 0xFFFF) & (short) c == asShort & (byte) s == asByte & (char) shorts[0] == chars[0];
    }

    public static void main(String[] args) {
        JitNarrowValues values = new JitNarrowValues();
        for (int i = 0; i < 20_000; i++) {
            int edge = EDGES[i % EDGES.length];
            int asChar = Math.floorMod(edge, 0x10000), asShort = asChar - asChar / 0x8000 * 0x10000;
            int asByte = asChar % 0x100 - asChar % 0x100 / 0x80 * 0x100;
            values.store(edge);
            if (!values.bytesAre(asByte) || !values.shortsAre(asShort) || !values.charsAre(asChar)
                    || !values.crossings(asByte, asShort)) {
                throw new AssertionError("wrong for " + edge + " at turn " + i);
            }
        }
    }
}
