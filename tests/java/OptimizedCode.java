// Eager flags: -XX:-UseOnStackReplacement
// Expect: compilation method=OptimizedCode::{divide,sevenths,remainderOfTen}
// Expect: trap level=4 method=OptimizedCode::corners reason=UnexpectedClass
// Expect: trap level=4 method=OptimizedCode::fill reason=Predicate
// Expect: trap level=4 method=OptimizedCode::isNotLess reason=Unreached
// Expect: trap level=4 method=OptimizedCode::lengthOr reason=NullCheck

/** Code that has grown hot on easy inputs must still be right for the hard ones. */
public class OptimizedCode {
    static final int WARM_UP = 30_000;

    interface Shape { int corners(); }
    record Triangle() implements Shape { public int corners() { return 3; } }
    record Square() implements Shape { public int corners() { return 4; } }
    record Circle() implements Shape { public int corners() { return 0; } }

    static int corners(Shape shape) { return shape.corners(); }
    static int divide(int a, int b) { return a / b; }
    static int sevenths(int a) { return a / 7; }
    static long remainderOfTen(long a) { return a % -10; }
    static boolean isNotLess(double a, double b) { return !(a < b); }

    static void fill(int[] array, int count, int value) {
        for (int i = 0; i < count; i++) array[i] = value;
    }

    static synchronized int lengthOr(int[] array, int fallback) {
        try {
            return array.length;
        } catch (NullPointerException e) {
            return fallback;
        }
    }

    public static void main(String[] args) {
        int[] array = new int[4];
        long sum = 0;
        for (int i = 0; i < WARM_UP; i++) {
            fill(array, 4, 1);
            sum += corners(new Triangle()) + divide(8, 2) + sevenths(15) + remainderOfTen(21) + lengthOr(array, 0);
            if (isNotLess(1, 2)) sum--;
        }
        Check.equal(14L * WARM_UP, sum);

        Check.equal(4, corners(new Square()));
        Check.equal(0, corners(new Circle()));
        Check.equal(Integer.MIN_VALUE, divide(Integer.MIN_VALUE, -1));
        Check.thrown(ArithmeticException.class, () -> divide(1, 0));
        Check.equal(-306783378, sevenths(Integer.MIN_VALUE));
        Check.equal(306783378, sevenths(Integer.MAX_VALUE));
        Check.equal(-8, remainderOfTen(Long.MIN_VALUE));
        Check.that(isNotLess(Double.NaN, 2), "NaN is not less than 2");

        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> fill(array, 5, 9));
        Check.same(new int[] {9, 9, 9, 9}, array);
        fill(null, 0, 9);

        Check.equal(-1, lengthOr(null, -1));
        Check.that(!Thread.holdsLock(OptimizedCode.class), "the lock is released");
    }
}
