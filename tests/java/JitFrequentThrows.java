// Expect: compilation level=3 method=JitFrequentThrows::fail
import java.lang.management.ManagementFactory;
import java.util.List;

/** A check that fails very often may stop recording where; it still throws the right class at the right time. */
public class JitFrequentThrows {
    static final Object[] OBJECTS = {null, 1, "text"};
    static final Object[] STRINGS = new String[1];
    static int finished;

    static synchronized int fail(int kind) {
        try {
            return switch (kind) {
                case 0 -> OBJECTS[kind].hashCode();
                case 1 -> ((String) OBJECTS[kind]).length();
                case 2 -> 1 / (kind - 2);
                case 3 -> OBJECTS[kind] == null ? 0 : 1;
                default -> (STRINGS[0] = OBJECTS[1]) == null ? 0 : 1;
            };
        } finally {
            finished++;
        }
    }

    static RuntimeException thrownBy(int kind) {
        try {
            throw new AssertionError(fail(kind));
        } catch (RuntimeException e) {
            return e;
        }
    }

    public static void main(String[] args) {
        Class<?>[] expected = {NullPointerException.class, ClassCastException.class, ArithmeticException.class,
            ArrayIndexOutOfBoundsException.class, ArrayStoreException.class};
        RuntimeException last = null;
        for (int turn = 0; turn < 125_000; turn++) {
            RuntimeException e = thrownBy(turn % 5);
            Check.that(e.getClass() == expected[turn % 5], "the class of the exception");
            if (e instanceof NullPointerException) last = e;
            if (turn < 100_000 && turn % 101 == 0) Check.same("fail", e.getStackTrace()[0].getMethodName());
        }
        Check.equal(125_000, finished);
        Check.that(!Thread.holdsLock(JitFrequentThrows.class), "the lock is released");

        List<String> flags = ManagementFactory.getRuntimeMXBean().getInputArguments();
        if (!flags.contains("-Xbatch")) return;
        if (flags.contains("-XX:-OmitStackTraceInFastThrow")) {
            Check.same("fail", last.getStackTrace()[0].getMethodName());
            return;
        }
        last.addSuppressed(new Error());
        last.fillInStackTrace();
        Check.equal(0, last.getStackTrace().length + last.getSuppressed().length);
        Check.same(null, last.getMessage());
    }
}
