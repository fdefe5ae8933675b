// Flags: -Xmx32m -XX:+VerifyHeap
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.CountDownLatch;

/** Each kind of reference lets go exactly when it may. */
public class GcReachability {
    static Object sink;
    static volatile Finalized revived;

    static final class Finalized {
        final CountDownLatch done;
        final int[] contents = {7};
        Finalized partner;

        Finalized(CountDownLatch done) {
            this.done = done;
        }

        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() {
            revived = this;
            done.countDown();
        }
    }

    static void youngCollectionsClearAndUpdateWeakReferences() throws InterruptedException {
        System.gc();
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object kept = new Object();
        WeakReference<Object> toKept = new WeakReference<>(kept, queue);
        WeakReference<Object> toDropped = new WeakReference<>(new Object(), queue);
        for (int i = 0; i < 30_000; i++) sink = new byte[1000];
        Check.that(toKept.get() == kept, "the referent has moved with its reference");
        Check.that(queue.remove() == toDropped, "the dead referent's reference is enqueued");
        Check.that(toDropped.refersTo(null), "and cleared");
    }

    static void softReferencesYieldOnlyToNeed() {
        SoftReference<byte[]> soft = new SoftReference<>(new byte[18 << 20]);
        System.gc();
        Check.that(!soft.refersTo(null), "a recent soft reference survives");
        sink = new byte[18 << 20];
        sink = null;
        Check.that(soft.refersTo(null), "it makes way for an allocation");
    }

    static Finalized cycle(CountDownLatch done) {
        Finalized first = new Finalized(done);
        first.partner = new Finalized(done);
        first.partner.partner = first;
        return first;
    }

    static void finalizationFallsBetweenWeakAndPhantom() throws InterruptedException {
        CountDownLatch done = new CountDownLatch(2);
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        sink = cycle(done);
        WeakReference<Object> weak = new WeakReference<>(sink);
        PhantomReference<Object> phantom = new PhantomReference<>(sink, queue);
        sink = null;
        System.gc();
        done.await();
        Check.that(weak.refersTo(null), "weak references go before finalization");
        Check.that(!phantom.refersTo(null), "phantom references wait for it");
        Check.equal(7, revived.partner.contents[0]);

        revived = null;
        Reference<?> dead;
        do {
            System.gc();
        } while ((dead = queue.remove(20)) == null);
        Check.that(dead == phantom && revived == null, "the second death runs no finalizer");
    }

    public static void main(String[] args) throws InterruptedException {
        youngCollectionsClearAndUpdateWeakReferences();
        softReferencesYieldOnlyToNeed();
        finalizationFallsBetweenWeakAndPhantom();
    }
}
