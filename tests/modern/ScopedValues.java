// Flags: -Xss300k
import java.util.List;

/** Scoped values, across yields and after the stack has overflowed. */
public class ScopedValues {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    /** Binds until the stack overflows, so that the error may strike the code that undoes a binding. */
    static void descend(int depth) {
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> descend(depth + 1));
        } catch (StackOverflowError expected) {
            // The check below may overflow too, and is then made by a caller.
        }
        if (DEPTH.get() != depth) throw new AssertionError(DEPTH.get() + " at depth " + depth);
    }

    static boolean survivesOverflow() {
        for (int i = 0; i < 5; i++) ScopedValue.where(DEPTH, 0).run(() -> descend(0));
        return DEPTH.isBound();
    }

    static boolean survivesYields() {
        for (int i = 0; i < 3000; i++) {
            int bound = i;
            ScopedValue.where(DEPTH, bound).run(() -> {
                Check.equal(bound, DEPTH.get());
                Thread.yield();
                Check.equal(bound, DEPTH.get());
            });
        }
        return DEPTH.isBound();
    }

    public static void main(String[] args) throws Exception {
        Check.same(List.of(false, false, false, false), Virtual.onEach(4, ScopedValues::survivesYields));
        Check.same(false, survivesOverflow());
        Check.same(false, Virtual.start(ScopedValues::survivesOverflow).get());
    }
}
