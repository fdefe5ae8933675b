// Up to: 17
// Eager flags: -XX:-UseOnStackReplacement
// Expect: inlining level=4 reason=intrinsic callee=*StrictMath::atan2

/** Compiled code calls the C functions of StrictMath directly. Later releases have them in Java. */
public class JitNativeMath {
    static void diagonal(int side) {
        Check.equal(Math.PI / 4, StrictMath.atan2(side, side));
    }

    public static void main(String[] args) {
        for (int side = 1; side <= 4000; side++) diagonal(side);
    }
}
