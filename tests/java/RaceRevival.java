// Flags: -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:StressGC=256k -XX:MaxTenuringThreshold=0
import java.lang.ref.WeakReference;
import java.util.List;

/**
 * While finalizers are being decided, interning can still hand out a string that marking has not reached. A weak reference
 * that is made for it then must not read as cleared.
 */
public class RaceRevival {
    static final int STRINGS = 20_000;
    static Object garbage;
    static int next;

    static class Finalizable {
        @Override @SuppressWarnings({"deprecation", "removal"}) protected void finalize() { garbage = null; }
    }

    static void revive() {
        String held = Integer.toString(next++ % STRINGS).intern();
        Check.that(new WeakReference<>(held).get() == held, "a weak reference gives what is strongly held");
    }

    static void makeFinalizable() throws InterruptedException {
        for (int i = 0; i < 1000; i++) garbage = new Finalizable();
        Thread.sleep(1);
    }

    /** They are held across a collection, so that they die old. */
    static void internAll() {
        String[] strings = new String[STRINGS];
        for (int i = 0; i < STRINGS; i++) strings[i] = Integer.toString(i).intern();
        garbage = new byte[300_000];
        Check.same("0", strings[0]);
        strings = null;
        System.gc();
    }

    public static void main(String[] args) throws InterruptedException {
        Racing.run(List.of(RaceRevival::revive, RaceRevival::makeFinalizable, RaceRevival::internAll));
    }
}
