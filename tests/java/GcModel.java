// Flags: -Xmx20m -Xmn4m -XX:+VerifyHeap
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;

/**
 * Mutates a random object graph, and compares it with a model after each collection. The model is arrays of numbers, so
 * no collector can damage both alike. The arguments are a seed and a number of steps.
 */
public class GcModel {
    static final int ROOTS = 512, REFERENCES = 256, MAX_DEPTH = 24, NONE = 0;

    /** Edges in fields. */
    static class Node {
        final int id;
        final byte[] payload;
        Node first, second;

        Node(int id, int payloadLength) {
            this.id = id;
            payload = new byte[payloadLength];
            for (int i = 0; i < payloadLength; i += 61) payload[i] = (byte) (id + i);
        }

        int degree() { return 2; }

        Node get(int edge) { return edge == 0 ? first : second; }

        void set(int edge, Node target) {
            if (edge == 0) first = target;
            else second = target;
        }

        boolean isIntact() {
            for (int i = 0; i < payload.length; i += 61) {
                if (payload[i] != (byte) (id + i)) return false;
            }
            return true;
        }
    }

    /** Further edges in an array, behind primitives that separate it from the other references. */
    static final class Hub extends Node {
        final long wide = id * 0x1234_5678_9abcL;
        final byte narrow = (byte) id;
        final Node[] spokes;

        Hub(int id, int spokeCount) {
            super(id, 0);
            spokes = new Node[spokeCount];
        }

        @Override int degree() { return 2 + spokes.length; }

        @Override Node get(int edge) { return edge < 2 ? super.get(edge) : spokes[edge - 2]; }

        @Override void set(int edge, Node target) {
            if (edge < 2) super.set(edge, target);
            else spokes[edge - 2] = target;
        }

        @Override boolean isIntact() { return wide == id * 0x1234_5678_9abcL && narrow == (byte) id; }
    }

    final SplittableRandom random;
    int stepsLeft;
    Object garbage;

    final Hub root;
    final Reference<?>[] references = new Reference<?>[REFERENCES];
    final ReferenceQueue<Node> queue = new ReferenceQueue<>();
    final Set<Reference<?>> delivered = new HashSet<>();
    WeakReference<Object> canary = new WeakReference<>(new Object());

    // The model, by id. A node's edges end where those of the next id start.
    int lastId;
    final int[] edgeStart, edges, hashes, lockCounts;
    final int[] referents = new int[REFERENCES];
    final int[] pinned = new int[4 * MAX_DEPTH];  // What frames hold.
    int pinnedCount;

    // For one comparison.
    final Node[] found;
    final int[] worklist;
    final boolean[] isReached;
    int comparisons;

    GcModel(long seed, int steps) {
        random = new SplittableRandom(seed);
        stepsLeft = steps;
        int ids = steps + 3;
        edgeStart = new int[ids];
        edges = new int[ROOTS + 6 * ids];
        hashes = new int[ids];
        lockCounts = new int[ids];
        found = new Node[ids];
        worklist = new int[ids];
        isReached = new boolean[ids];
        root = register(new Hub(1, ROOTS));
    }

    <T extends Node> T register(T node) {
        edgeStart[++lastId + 1] = edgeStart[lastId] + node.degree();
        return node;
    }

    Node newNode() {
        int kind = random.nextInt(1000);
        int spareEdges = edges.length - edgeStart[lastId + 1] - 2 * (stepsLeft + 2);
        if (kind < 150) return register(new Hub(lastId + 1, Math.min(spareEdges, random.nextInt(kind < 3 ? 900 : 8))));
        return register(new Node(lastId + 1, random.nextInt(kind < 152 ? 30_000 : kind < 200 ? 700 : 40)));
    }

    static int idOf(Node node) { return node == null ? NONE : node.id; }

    void link(Node from, int edge, Node to) {
        from.set(edge, to);
        edges[edgeStart[from.id] + edge] = idOf(to);
    }

    Node follow(Node from, int edge) {
        Node to = from.get(edge);
        Check.equal(edges[edgeStart[from.id] + edge], idOf(to));
        return to;
    }

    Node wander(Node node) {
        for (int hops = 1 + random.nextInt(8); hops > 0; hops--) {
            Node next = follow(node, random.nextInt(node.degree()));
            if (next != null) node = next;
        }
        return node;
    }

    void checkNode(Node node, int id) {
        Check.equal(id, node.id);
        Check.equal(edgeStart[id + 1] - edgeStart[id], node.degree());
        Check.that(node.isIntact(), "a node keeps its contents");
        Check.that(Thread.holdsLock(node) == lockCounts[id] > 0, "a node keeps its lock");
        if (hashes[id] != 0) Check.equal(hashes[id], System.identityHashCode(node));
    }

    void step(int depth) throws InterruptedException {
        if (stepsLeft == 0) return;
        stepsLeft--;
        garbage = new long[random.nextInt(300)];
        Node node = wander(root);
        int edge = random.nextInt(node.degree());
        int action = random.nextInt(100);
        if (action < 55) {
            Node fresh = newNode();
            link(fresh, random.nextInt(fresh.degree()), follow(node, edge));
            link(node, edge, fresh);
            if (action < 10) hashes[fresh.id] = System.identityHashCode(fresh);
        } else if (action < 75) {
            link(node, edge, wander(root));
        } else if (action < 80) {
            link(node, edge, null);
        } else if (action < 84) {
            checkNode(node, node.id);
            hashes[node.id] = System.identityHashCode(node);
        } else if (action < 88) {
            refer(random.nextInt(REFERENCES), random.nextBoolean() ? node : newNode());
        } else if (depth < MAX_DEPTH) {
            if (action < 92) whileLocked(node, depth + 1);
            else withStackObject(depth + 1);
        }
        if (canary.refersTo(null)) compare(false);
    }

    void refer(int index, Node referent) {
        referents[index] = referent.id;
        references[index] = switch (random.nextInt(5)) {
            case 0 -> new SoftReference<>(referent, queue);
            case 1 -> new PhantomReference<>(referent, queue);
            default -> new WeakReference<>(referent, queue);
        };
    }

    void someSteps(int depth) throws InterruptedException {
        for (int steps = random.nextInt(12); steps > 0; steps--) step(depth);
    }

    void whileLocked(Node node, int depth) throws InterruptedException {
        pinned[pinnedCount++] = node.id;
        synchronized (node) {
            lockCounts[node.id]++;
            if (random.nextInt(40) == 0) node.wait(1);  // Inflates the lock.
            someSteps(depth);
            checkNode(node, pinned[pinnedCount - 1]);
            lockCounts[node.id]--;
        }
        checkNode(node, pinned[--pinnedCount]);
    }

    /** Optimised code keeps this array on the object stack, where it may be all that holds its nodes. */
    void withStackObject(int depth) throws InterruptedException {
        Node[] held = new Node[4];
        int turn = random.nextInt(4);
        for (int i = 0; i < 4; i++) {
            Node node = wander(root);
            held[(turn + i) & 3] = node;
            pinned[pinnedCount++] = node.id;
        }
        someSteps(depth);
        for (int i = 3; i >= 0; i--) {
            Node node = held[(turn + i) & 3];
            checkNode(node, pinned[--pinnedCount]);
            wander(node);
        }
    }

    /** Walks the graph and the model side by side. An id that leads to two objects means that one was copied twice. */
    void compareGraph() {
        found[root.id] = root;
        worklist[0] = root.id;
        for (int count = 1; count > 0;) {
            int id = worklist[--count];
            checkNode(found[id], id);
            for (int edge = found[id].degree() - 1; edge >= 0; edge--) {
                Node target = follow(found[id], edge);
                if (target == null) continue;
                if (found[target.id] == null) found[worklist[count++] = target.id] = target;
                Check.that(found[target.id] == target, "a node has one address");
            }
        }
    }

    void reachInModel(int start) {
        if (start == NONE || isReached[start]) return;
        isReached[worklist[0] = start] = true;
        for (int count = 1; count > 0;) {
            int id = worklist[--count];
            for (int i = edgeStart[id]; i < edgeStart[id + 1]; i++) {
                if (edges[i] != NONE && !isReached[edges[i]]) isReached[worklist[count++] = edges[i]] = true;
            }
        }
    }

    @SuppressWarnings("unchecked")
    void compareReferences(boolean isAfterFullCollection) throws InterruptedException {
        Arrays.fill(isReached, false);
        reachInModel(root.id);
        for (int i = 0; i < pinnedCount; i++) reachInModel(pinned[i]);
        for (int i = 0; i < REFERENCES; i++) {
            var reference = (Reference<Node>) references[i];
            if (reference == null) continue;
            int id = referents[i];
            if (isReached[id]) Check.that(!reference.refersTo(null), "a reachable referent stays");
            if (found[id] != null) Check.that(reference.refersTo(found[id]), "a reference follows its referent");
            Node referent = reference.get();
            if (referent != null) checkNode(referent, id);
            if (!reference.refersTo(null)) continue;
            while (!delivered.remove(reference)) delivered.add(queue.remove());
            references[i] = null;
        }
        if (!isAfterFullCollection) return;
        for (int i = 0; i < REFERENCES; i++) {
            if (references[i] instanceof SoftReference) reachInModel(referents[i]);
        }
        for (int i = 0; i < REFERENCES; i++) {
            Check.that(references[i] == null || isReached[referents[i]], "an unreachable referent is cleared");
        }
    }

    void compare(boolean isAfterFullCollection) throws InterruptedException {
        canary = new WeakReference<>(new Object());
        comparisons++;
        compareGraph();
        compareReferences(isAfterFullCollection);
        Arrays.fill(found, null);
    }

    void collectFully() throws InterruptedException {
        System.gc();
        compare(true);
    }

    /** Leaves the old generation little room, and then lets nearly all of eden survive, so that promotion fails. */
    void flood() throws InterruptedException {
        collectFully();
        Runtime runtime = Runtime.getRuntime();
        long spare = runtime.maxMemory() - (runtime.totalMemory() - runtime.freeMemory()) - (4 << 20);
        byte[][] ballast = new byte[(int) Math.max(0, spare >> 16)][];
        for (int i = 0; i < ballast.length; i++) ballast[i] = new byte[1 << 16];
        for (int i = 0; i < 3; i++) collectFully();  // The collector stops expecting much to be promoted.
        Node chain = null;
        int length = 9000;
        for (int i = 1; i <= length; i++) {
            Node link = new Node(-i, 280);
            link.first = chain;
            chain = link;
            if (i % 100 == 0) step(MAX_DEPTH - 1);
        }
        for (; chain != null; chain = chain.first) Check.that(chain.id == -length-- && chain.isIntact(), "the chain holds");
        Check.equal(0, length);
        Reference.reachabilityFence(ballast);
    }

    Void run(int floods) throws InterruptedException {
        int stepsPerFlood = stepsLeft / (floods + 1);
        while (stepsLeft > 0) {
            step(0);
            if (random.nextInt(2500) == 0) collectFully();
            if (floods > 0 && stepsLeft < floods * stepsPerFlood) {
                flood();
                floods--;
            }
        }
        collectFully();
        Check.that(comparisons > 3, "collections happened");
        return null;
    }

    public static void main(String[] args) throws Exception {
        long seed = args.length > 0 ? Long.parseLong(args[0]) : 1;
        int steps = args.length > 1 ? Integer.parseInt(args[1]) : 20_000;
        new GcModel(seed, steps).run(2);

        // Two graphs at once, so that a collection finds a thread at any of its safepoints.
        var other = new FutureTask<>(() -> new GcModel(seed + 1000, steps / 2).run(0));
        new Thread(other).start();
        new GcModel(seed + 2000, steps / 2).run(0);
        other.get();
    }
}
