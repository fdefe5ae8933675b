// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=inline,JitRebuiltFrames*::inlined*
// Flags: -XX:CompileCommand=dontinline,JitRebuiltFrames*::apart*
// Expect: trap level=4 method=JitRebuiltFrames::apartLocks in=JitRebuiltFrames$Guarded::inlinedInner
// Expect: allocation level=4 method=JitRebuiltFrames::apartLocks fate=scalar
// Expect: trap level=4 method=JitRebuiltFrames::apartNest in=JitRebuiltFrames::inlined0

/** Inlined methods become frames of their own again: with their locks, and where the stack has no room left. */
public class JitRebuiltFrames {
    static final int WARM_UP = 20_000;

    static final class Guarded {
        final Guarded next;
        int exits;

        Guarded(Guarded next) { this.next = next; }

        synchronized int inlinedOuter(int divisor, boolean rare) {
            try {
                return next.inlinedInner(this, divisor, rare) + 1;
            } finally {
                exits++;
            }
        }

        synchronized int inlinedInner(Guarded outer, int divisor, boolean rare) {
            if (rare) Check.that(Thread.holdsLock(this) && Thread.holdsLock(outer), "both locks are held");
            return apartDivide(divisor);
        }
    }

    static int apartDivide(int divisor) { return 6 / divisor; }

    static int apartLocks(Guarded shared, int divisor, boolean rare) {
        Guarded local = new Guarded(shared);
        try {
            return local.inlinedOuter(divisor, rare);
        } catch (ArithmeticException e) {
            return Thread.holdsLock(local) || Thread.holdsLock(shared) ? -100 : -local.exits;
        }
    }

    static void locksSurvive() {
        Guarded shared = new Guarded(null);
        for (int i = 0; i < WARM_UP; i++) Check.equal(4, apartLocks(shared, 2, false));
        Check.equal(-1, apartLocks(shared, 0, false));
        for (int i = 0; i < WARM_UP; i++) Check.equal(4, apartLocks(shared, 2, false));
        Check.equal(-1, apartLocks(shared, 0, true));
        Check.that(!Thread.holdsLock(shared), "the lock is released");
    }

    static boolean isRare;

    // The unused arguments cost compiled code nothing, and each interpreted frame 128 bytes.
    static long inlined0(long a, long b, long c, long d, long e, long f, long g, long h) { return isRare ? -a : a; }
    static long inlined1(long a, long b, long c, long d, long e, long f, long g, long h) { return inlined0(a, b, c, d, e, f, g, h) + 1; }
    static long inlined2(long a, long b, long c, long d, long e, long f, long g, long h) { return inlined1(a, b, c, d, e, f, g, h) + 1; }
    static long inlined3(long a, long b, long c, long d, long e, long f, long g, long h) { return inlined2(a, b, c, d, e, f, g, h) + 1; }
    static long inlined4(long a, long b, long c, long d, long e, long f, long g, long h) { return inlined3(a, b, c, d, e, f, g, h) + 1; }
    static long inlined5(long a, long b, long c, long d, long e, long f, long g, long h) { return inlined4(a, b, c, d, e, f, g, h) + 1; }
    static long apartNest(long a) { return inlined5(a, a, a, a, a, a, a, a); }

    /** The deepest frame from which the compiled nest can be entered is the one that traps. */
    static long apartDescend() {
        try {
            return apartDescend();
        } catch (StackOverflowError e) {
            return apartNest(100);
        }
    }

    public static void main(String[] args) {
        locksSurvive();
        for (int i = 0; i < WARM_UP; i++) Check.equal(i + 5, apartNest(i));
        isRare = true;
        Check.equal(-95, apartDescend());
    }
}
