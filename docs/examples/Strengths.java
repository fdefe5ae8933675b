import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;

/** What each strength of reference outlives. */
public class Strengths {
    public static void main(String[] args) throws InterruptedException {
        Object strong = new Object();
        ReferenceQueue<Object> dead = new ReferenceQueue<>();
        Reference<Object> held = new WeakReference<>(strong), soft = new SoftReference<>(new Object()),
                weak = new WeakReference<>(new Object()), phantom = new PhantomReference<>(new Object(), dead);
        Runnable show = () -> System.out.printf("  strong %b, soft %b, weak %b%n",
                held.refersTo(strong), soft.get() != null, weak.get() != null);

        System.out.println("alive after a collection:");
        System.gc();
        show.run();
        System.out.println("the phantom reference is queued: " + (dead.remove() == phantom));
        try {
            System.out.println(new long[Integer.MAX_VALUE / 2].length);
        } catch (OutOfMemoryError e) {
            System.out.println("alive after running out of memory:");
            show.run();
        }
    }
}
