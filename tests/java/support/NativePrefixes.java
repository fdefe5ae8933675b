/** Native methods that are named as if agents had wrapped them. The library has functions only for the plain names. */
public final class NativePrefixes {
    static native int first_once();
    static native int second_first_twice();
    static native int first_registered();
    static native int first_unwrapped();

    static int once() {
        return first_once() + 1;
    }

    static int twice() {
        return first_twice() + 1;
    }

    static int first_twice() {
        return second_first_twice() + 2;
    }

    static int registered() {
        return first_registered() + 1;
    }

    public static void main(String[] arguments) {
        Check.thrown(UnsatisfiedLinkError.class, NativePrefixes::once);
        Check.thrown(NoSuchMethodError.class, () -> Jvmti.registerAnswer(NativePrefixes.class));
        Check.equal(0, Jvmti.setPrefixCount(1));
        Check.equal(11, once());
        Check.thrown(UnsatisfiedLinkError.class, NativePrefixes::twice);
        Check.thrown(UnsatisfiedLinkError.class, NativePrefixes::first_unwrapped);
        Check.equal(0, Jvmti.registerAnswer(NativePrefixes.class));
        Check.equal(43, registered());
        Check.equal(0, Jvmti.setPrefixCount(2));
        Check.equal(23, twice());
    }
}
