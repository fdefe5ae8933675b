import java.util.Arrays;
import java.util.Objects;

/** The assertions of the Java tests. */
public final class Check {
    public interface Action {
        void run() throws Throwable;
    }

    private Check() {}

    public static void that(boolean condition, String claim) {
        if (!condition) throw new AssertionError("false: " + claim);
    }

    public static void equal(long expected, long actual) {
        if (expected != actual) throw new AssertionError("expected " + expected + " but got " + actual);
    }

    /** Tells 0.0 from -0.0, and takes all NaNs as equal. */
    public static void equal(double expected, double actual) {
        if (Double.compare(expected, actual) != 0) {
            throw new AssertionError("expected " + expected + " but got " + actual);
        }
    }

    /** Compares arrays by their elements. */
    public static void same(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("expected " + show(expected) + " but got " + show(actual));
        }
    }

    /** Returns what the action threw, which must be exactly of the given class. */
    public static <T extends Throwable> T thrown(Class<T> type, Action action) {
        try {
            action.run();
        } catch (Throwable actual) {
            if (actual.getClass() == type) return type.cast(actual);
            throw new AssertionError("expected " + type.getName() + " but got " + actual, actual);
        }
        throw new AssertionError("expected " + type.getName() + " but nothing was thrown");
    }

    private static String show(Object value) {
        return Arrays.deepToString(new Object[] {value});
    }
}
