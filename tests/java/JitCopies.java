// Eager flags: -XX:-UseOnStackReplacement
// Expect: inlining level=4 reason=intrinsic callee=*{System::arraycopy,Arrays::copyOf,Arrays::copyOfRange}
// Expect: inlining level=4 reason=intrinsic callee=*Object::clone
// Expect: inlining level=4 reason=intrinsic callee=*StringLatin1::{hashCode,compareTo,indexOf,indexOfChar,inflate}
// Expect: inlining level=4 reason=intrinsic callee=*StringUTF16::{compareTo,compress,getChars,toBytes}
// Expect: inlining level=4 reason=intrinsic callee=*StringUTF16::indexOf{Unsafe,Char,Latin1Unsafe}
// Expect: trap reason=Intrinsic in=JitCopies::{overlapping,padded,storeChecked}
import java.util.Arrays;
import java.util.Random;

/** The copies, searches and native functions that compiled code does itself, against plain loops. */
public class JitCopies {
    static final Random random = new Random(2);

    static class Point implements Cloneable {
        byte small = 1;
        long wide = 1L << 40;
        Object name = "point";

        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class Large extends Point {
        long a = 2, b = 3, c = 4, d = 5;
    }

    static class Refusing {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static void overlapping(int from, int to, int length) {
        byte[] bytes = new byte[80];
        random.nextBytes(bytes);
        long[] longs = new long[80];
        Arrays.setAll(longs, i -> bytes[i] * 0x0101010101010101L);
        byte[] before = bytes.clone();
        System.arraycopy(bytes, from, bytes, to, length);
        System.arraycopy(longs, from, longs, to, length);
        for (int i = 0; i < bytes.length; i++) {
            byte expected = before[i >= to && i < to + length ? i - to + from : i];
            Check.equal(expected, bytes[i]);
            Check.equal(expected * 0x0101010101010101L, longs[i]);
        }
    }

    static void padded(int size, int from, int to) {
        char[] chars = new char[size];
        String[] texts = new String[size];
        for (int i = 0; i < size; i++) texts[i] = String.valueOf(chars[i] = (char) (i + 1));
        char[] someChars = Arrays.copyOfRange(chars, from, to);
        Object[] someTexts = Arrays.copyOf((Object[]) texts, to);
        Check.equal(to - from, someChars.length);
        Check.same(String[].class, someTexts.getClass());
        for (int i = from; i < to; i++) {
            Check.equal(i < size ? i + 1 : 0, someChars[i - from]);
            Check.that(someTexts[i] == (i < size ? texts[i] : null), "an element is copied or null");
        }
    }

    static void storeChecked(Object last) {
        String[] target = new String[4];
        try {
            System.arraycopy(new Object[] {"a", null, last, "d"}, 0, target, 0, 4);
            Check.same(new String[] {"a", null, (String) last, "d"}, target);
        } catch (ArrayStoreException e) {
            Check.that(!(last instanceof String), "only a stranger is refused");
            Check.same(new String[] {"a", null, null, null}, target);
        }
    }

    static void cloned(Point point) throws Exception {
        point.wide = random.nextLong();
        int hash = System.identityHashCode(point);
        Point copy;
        synchronized (point) {
            copy = (Point) point.copy();
            Check.that(!Thread.holdsLock(copy), "a clone is not locked");
        }
        Check.that(copy != point && copy.getClass() == point.getClass() && copy.name == point.name, "a shallow copy");
        Check.equal(point.wide + 1, copy.wide + copy.small);
        Check.equal(hash, System.identityHashCode(point));
        if (copy instanceof Large large) Check.equal(14, large.a + large.b + large.c + large.d);
    }

    static int[][] matrix(int columns) {
        int[][] matrix = new int[3][columns];
        if (columns > 0) matrix[1][columns - 1] = 7;
        return matrix;
    }

    static char[] letters(int length, String alphabet) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(random.nextInt(alphabet.length()));
        return chars;
    }

    static int find(char[] text, char[] pattern, int from) {
        for (int at = from; at + pattern.length <= text.length; at++) {
            int matched = 0;
            while (matched < pattern.length && text[at + matched] == pattern[matched]) matched++;
            if (matched == pattern.length) return at;
        }
        return -1;
    }

    // Each of the wide letters shares a byte with a narrow one.
    static void strings() {
        String[] alphabets = {"a\u00e9", "a\u00e9\u0161\ue961"};
        char[] text = letters(random.nextInt(50), alphabets[random.nextInt(2)]);
        char[] pattern = letters(1 + random.nextInt(3), alphabets[random.nextInt(2)]);
        String string = new String(text);
        int from = random.nextInt(text.length + 1);
        Check.same(text, string.toCharArray());
        int hash = 0;
        for (char c : text) hash = 31 * hash + c;
        Check.equal(hash, string.hashCode());
        Check.equal(find(text, pattern, from), string.indexOf(new String(pattern), from));
        Check.equal(find(text, new char[] {pattern[0]}, from), string.indexOf(pattern[0], from));
        int order = from == text.length ? -1 : text[from] - pattern[0];
        Check.equal(order != 0 ? order : text.length - from - 1, string.compareTo(string.substring(0, from) + pattern[0]));
    }

    public static void main(String[] args) throws Exception {
        for (int turn = 0; turn < 4000; turn++) {
            overlapping(random.nextInt(40), random.nextInt(40), random.nextInt(40));
            int size = random.nextInt(20), from = random.nextInt(size + 1);
            padded(size, from, from + random.nextInt(20));
            storeChecked(turn % 1500 == 1499 ? turn : "c");
            cloned(turn % 3 == 0 ? new Large() : new Point());
            Check.same(new int[][] {{0, 0}, {0, 7}, {0, 0}}, matrix(2));
            strings();
        }
        Check.thrown(CloneNotSupportedException.class, () -> new Refusing().copy());
        Check.thrown(NegativeArraySizeException.class, () -> matrix(-1));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> overlapping(70, 0, 11));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> padded(3, 4, 5));
        Check.thrown(IllegalArgumentException.class, () -> padded(3, 2, 1));
    }
}
