// Flags: -Xbatch
// Eager flags: -XX:-UseOnStackReplacement
// Expect: compilation level={3,4} method=JitUnlinkedClasses::{make,cast}
import java.util.function.IntSupplier;

/** Code that knows an object's exact class is compiled while that class is loaded, but not yet linked. */
public class JitUnlinkedClasses {
    static class Made implements IntSupplier {
        public int getAsInt() { return 1; }
    }

    static final class Cast implements IntSupplier {
        public int getAsInt() { return 2; }
    }

    static int make(boolean does) { return does ? ((IntSupplier) new Made()).getAsInt() : 0; }

    static int cast(Object object) { return object != null ? ((IntSupplier) (Cast) object).getAsInt() : 0; }

    public static void main(String[] args) throws ReflectiveOperationException {
        Check.that(Made.class != null && Cast.class != null, "both are loaded");
        IntSupplier other = () -> 3;
        for (int i = 0; i < 5000; i++) Check.equal(3, make(false) + cast(null) + other.getAsInt());
        Check.equal(1, make(true));
        Check.equal(2, cast(Cast.class.getDeclaredConstructor().newInstance()));
    }
}
