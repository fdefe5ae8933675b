// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitGuardedHandles::call*
// Expect: trap method=JitGuardedHandles::callOneSided reason=Intrinsic
// Expect: allocation level=4 fate=scalar class=*Pair
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Code for a guarded handle leaves out the side that this handle never took, although other handles took it. */
public class JitGuardedHandles {
    static final MethodHandle ONE_SIDED = absolute(), TWO_SIDED = absolute();

    static boolean isNegative(int value) { return value < 0; }

    static MethodHandle absolute() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            return MethodHandles.guardWithTest(
                    lookup.findStatic(JitGuardedHandles.class, "isNegative", MethodType.methodType(boolean.class, int.class)),
                    lookup.findStatic(Math.class, "negateExact", MethodType.methodType(int.class, int.class)),
                    MethodHandles.identity(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int callOneSided(int value) throws Throwable { return (int) ONE_SIDED.invokeExact(value); }

    static int callTwoSided(int value) throws Throwable { return (int) TWO_SIDED.invokeExact(value); }

    record Pair(int left, long right) { }

    /** A record's equals() is a chain of guarded handles, which read its fields through Unsafe. */
    static boolean callEquals(int left, int right) { return new Pair(left, 1).equals(new Pair(right, 1)); }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 40_000; i++) {
            Check.equal(i, callTwoSided(i % 2 == 0 ? i : -i));
            Check.equal(i, callOneSided(i < 20_000 ? i : -i));
            Check.equal(i % 3 == 0 ? 1 : 0, callEquals(i % 3, 0) ? 1 : 0);
        }
    }
}
