// Flags: -Xmx32m -Xmn2m -XX:+VerifyHeap
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Random;

/** Objects keep their contents, identity and locks while both kinds of collection move them. */
public class GcObjectGraphs {
    static final class Node {
        final int id;
        final long[] payload;
        Node next;
        int nextId = -1;

        Node(int id) {
            this.id = id;
            payload = new long[id % 9];
            java.util.Arrays.fill(payload, id * 31L);
        }

        void check() {
            for (long word : payload) Check.equal(id * 31L, word);
            Check.equal(nextId, next == null ? -1 : next.id);
        }
    }

    static Object sink;

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1008];
    }

    /** The table is too large for eden, so it is old from the start and only its cards lead to the nodes. */
    static void oldObjectsKeepYoungOnesAlive() {
        Node[] table = new Node[300_000];
        Random random = new Random(1);
        for (int id = 0; id < 150_000; id++) {
            Node node = new Node(id);
            Node earlier = table[random.nextInt(2000) * 150];
            if (earlier != null) {
                earlier.next = node;
                earlier.nextId = id;
            }
            table[random.nextInt(2000) * 150] = node;
            if (id % 60_000 == 0) System.gc();
        }
        for (Node node : table) {
            for (int steps = 0; node != null && steps < 20; node = node.next, steps++) node.check();
        }
    }

    static void longChainsNeedNoDeepRecursion() {
        Object[] chain = null;
        for (int i = 0; i < 300_000; i++) chain = new Object[] {chain};
        System.gc();
        int length = 0;
        for (; chain != null; chain = (Object[]) chain[0]) length++;
        Check.equal(300_000, length);
    }

    static void hashesAndLocksSurvive() {
        Map<Object, Integer> hashes = new IdentityHashMap<>();
        for (int i = 0; i < 1000; i++) {
            Object object = new Object();
            hashes.put(object, object.hashCode());
        }
        Object locked = new Object();
        synchronized (locked) {
            synchronized (locked) {
                churn(6);
                System.gc();
            }
            Check.that(Thread.holdsLock(locked), "the outer lock is held");
        }
        Check.that(!Thread.holdsLock(locked), "the lock is released");
        for (Object object : hashes.keySet().toArray()) Check.equal(object.hashCode(), hashes.get(object));
    }

    static void copiedReferencesAreRemembered() {
        Node[] old = new Node[4096];
        System.gc();
        Node[] young = new Node[1000];
        for (int i = 0; i < young.length; i++) young[i] = new Node(i);
        System.arraycopy(young, 0, old, 1500, young.length);
        young = null;
        churn(6);
        for (int i = 0; i < 1000; i++) Check.equal(i, old[1500 + i].id);
    }

    public static void main(String[] args) {
        oldObjectsKeepYoungOnesAlive();
        longChainsNeedNoDeepRecursion();
        hashesAndLocksSurvive();
        copiedReferencesAreRemembered();
    }
}
