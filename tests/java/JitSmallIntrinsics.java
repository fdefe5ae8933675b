// Eager flags: -XX:-UseOnStackReplacement
// Expect: inlining level=4 reason=intrinsic callee=*{compareToUTF16Values,Arrays::hashCode,Math::max,Math::pow,Math::signum,Object::clone}
// Expect: inlining level=4 reason=intrinsic callee=*{Array::newArray,Class::getSuperclass,System::arraycopy}
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

/** Short library methods and operators that compiled code replaces, against plain code that does the same. */
public class JitSmallIntrinsics {
    static final Random random = new Random(1);
    static final double[] EDGES = {Double.NEGATIVE_INFINITY, -1, -Double.MIN_VALUE, -0.0, 0.0, Double.MIN_VALUE, 4, Double.POSITIVE_INFINITY};

    static class Base implements Cloneable {
        byte small = -3;
        volatile long wide = Long.MIN_VALUE + 1;
        Object other = this;

        Base twin() throws CloneNotSupportedException { return (Base) clone(); }
    }

    static class Derived extends Base {
        int more = 7;
    }

    static void remainders(int turn) {
        double a = Math.scalb(random.nextGaussian(), turn % 50 == 0 ? random.nextInt(2000) - 1000 : random.nextInt(80));
        double b = turn % 3 == 0 ? 1 + random.nextInt(9) : Math.scalb(random.nextGaussian(), turn % 100 == 0 ? -1040 : 0);
        Check.equal(Math.copySign(new BigDecimal(a).remainder(new BigDecimal(b)).doubleValue(), a), a % b);
        Check.equal(Math.copySign(0.0, b), b % b);
        Check.equal(turn % 7, (float) turn % 7f);
        Check.equal(Double.NaN, a % EDGES[4]);
        Check.equal(Double.NaN, EDGES[0] % b);
        Check.equal(a, a % EDGES[0]);
    }

    /** The edges are in rising order. */
    static void floats(int i, int j) {
        Check.equal(EDGES[Math.max(i, j)], Math.max(EDGES[i], EDGES[j]));
        Check.equal((float) EDGES[Math.min(i, j)], Math.min((float) EDGES[i], (float) EDGES[j]));
        Check.equal(Double.NaN, Math.max(EDGES[i], EDGES[0] * 0));
        Check.equal(i < 3 ? -1 : i > 4 ? 1 : EDGES[i], Math.signum(EDGES[i]));
        Check.equal(i < 2 ? -1 : i > 5 ? 1 : (float) EDGES[i], Math.signum((float) EDGES[i]));
        Check.equal(Double.NaN, Math.signum(EDGES[0] * 0));
        Check.equal(Float.NaN, Math.signum((float) EDGES[0] * 0));
        Check.equal(StrictMath.pow(EDGES[i], 0.5), Math.pow(EDGES[i], 0.5));
        Check.equal(1.0, Math.pow(Double.longBitsToDouble(0x7ff0000000000001L + i), j < 4 ? 0.0 : -0.0));
        Check.equal(-0.015044855887521654, Math.log10(0.9659511060623791 + i / 8));
        Check.equal(i == 0 ? Integer.MIN_VALUE : i == 7 ? Integer.MAX_VALUE : Math.round(EDGES[i]), (int) EDGES[i]);
    }

    static void texts(int turn) {
        char[] chars = new char[turn % 90];
        for (int i = 0; i < chars.length; i++) chars[i] = (char) (1 + random.nextInt(255));
        String narrow = new String(chars);
        for (int i = 0; i < chars.length; i++) Check.equal(chars[i], narrow.charAt(i));
        Check.same(chars, narrow.toCharArray());
        String wide = narrow + '\u0100';
        Check.equal(-1, narrow.compareTo(wide));
        Check.equal(1, new StringBuilder(wide).compareTo(new StringBuilder(narrow)));
        if (chars.length == 0) return;
        int at = random.nextInt(chars.length);
        chars[at] += 0x100;
        Check.equal(chars[at], new String(chars).charAt(at));
        Check.equal(-0x100, narrow.compareTo(new String(chars)));
        byte[] bytes = narrow.getBytes(StandardCharsets.ISO_8859_1);
        int hash = 1;
        for (byte value : bytes) hash = 31 * hash + value;
        Check.equal(hash, Arrays.hashCode(bytes));
    }

    static void copies(int from, int to) {
        int[] array = {0, 1, 2, 3, 4, 5};
        System.arraycopy(array, from, array, to, 3);
        for (int i = 0; i < array.length; i++) Check.equal(i >= to && i < to + 3 ? i - to + from : i, array[i]);
    }

    /** The other operand is one that the compiler knows to be a number. */
    static void signallingNans(int whole) {
        float small = Float.intBitsToFloat(0x7F800001 + whole);
        double large = Double.longBitsToDouble(0xFFF0000000000001L + whole);
        Check.equal(Float.NaN, Math.min((float) whole, small));
        Check.equal(Float.NaN, Math.max(small, (float) whole));
        Check.equal(Double.NaN, Math.min(large, (double) whole));
        Check.equal(Double.NaN, Math.max((double) whole, large));
        Check.equal(Float.NaN, Math.min(small, 0.0F));
        Check.equal(Float.NaN, Math.max(0.0F, small));
        Check.equal(Double.NaN, Math.min(-0.0, large));
        Check.equal(Double.NaN, Math.max(large, 2.5));
    }

    static void objects(Base original, Class<?> element, int length) throws Exception {
        Base twin = original.twin();
        Check.that(twin != original && twin.getClass() == original.getClass() && twin.other == original, "a shallow copy");
        Check.equal(Long.MAX_VALUE - 1, twin.wide + twin.small);
        Object array = Array.newInstance(element, length);
        Check.that(Array.getLength(array) == length && array.getClass().getComponentType() == element, "the array asked for");
        Check.same(element == String.class ? Object.class : null, element.getSuperclass());
    }

    public static void main(String[] args) throws Exception {
        Class<?>[] elements = {byte.class, long.class, String.class, Runnable.class, Object.class};
        for (int turn = 0; turn < 4000; turn++) {
            remainders(turn);
            floats(turn & 7, turn >> 3 & 7);
            signallingNans(turn);
            texts(turn);
            copies(turn & 3, turn >> 2 & 3);
            objects(new Base(), elements[turn % elements.length], turn % 9);
        }
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> copies(4, 0));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> copies(0, -1));
        objects((Base) Class.forName("JitSmallIntrinsics$Derived").getDeclaredConstructor().newInstance(), int.class, 1 << 20);
        Check.thrown(IllegalArgumentException.class, () -> objects(new Base(), void.class, 1));
    }
}
