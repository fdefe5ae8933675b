// Expect: inlining level=4 reason=intrinsic callee=*::{countPositives,vectorizedHashCode,indexOfChar,compress}
// Eager flags: -XX:-UseOnStackReplacement
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

/** The intrinsics that the libraries after 17 lean on, against plain loops. */
public class NewerIntrinsics {
    static void hashes(int[] ints) {
        byte[] bytes = new byte[ints.length];
        short[] shorts = new short[ints.length];
        char[] chars = new char[ints.length];
        int[] expected = {1, 1, 1, 1};
        for (int i = 0; i < ints.length; i++) {
            expected[0] = 31 * expected[0] + ints[i];
            expected[1] = 31 * expected[1] + (bytes[i] = (byte) ints[i]);
            expected[2] = 31 * expected[2] + (shorts[i] = (short) ints[i]);
            expected[3] = 31 * expected[3] + (chars[i] = (char) ints[i]);
        }
        Check.same(expected, libraryHashes(ints, bytes, shorts, chars));
    }

    static int[] libraryHashes(int[] ints, byte[] bytes, short[] shorts, char[] chars) {
        return new int[] {Arrays.hashCode(ints), Arrays.hashCode(bytes), Arrays.hashCode(shorts), Arrays.hashCode(chars)};
    }

    /** A text of ASCII, with one other character at the given place. */
    static void texts(int length, int place, char other) {
        char[] chars = new char[length];
        Arrays.fill(chars, 'a');
        chars[place] = other;
        String text = new String(chars);
        Check.same(chars, text.toCharArray());
        Check.same(text, new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
        Check.equal(place, text.indexOf(other));
        Check.equal(-1, text.indexOf(other, 0, place));
        Check.equal(-1, text.indexOf(other, place + 1));
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            int length = 1 + random.nextInt(70);
            hashes(random.ints(length).toArray());
            texts(length, random.nextInt(length), i % 2 == 0 ? '\u00e9' : '\u20ac');
        }
    }
}
