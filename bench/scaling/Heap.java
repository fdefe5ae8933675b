import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Much live data, and the tables that the collector must keep up to date. */
class Heap {
    record Tree(Tree left, Tree right) {}

    static Tree tree(int depth) { return depth == 0 ? null : new Tree(tree(depth - 1), tree(depth - 1)); }

    static void liveMegabytes(int megabytes) {
        Tree[] live = new Tree[megabytes];
        for (int i = 0; i < 4 * megabytes; i++) live[i % megabytes] = tree(16);
        System.gc();
        Reference.reachabilityFence(live);
    }

    /** Half of the strings die, and each has a weak reference. */
    static void internedStrings(int count) {
        List<Object> live = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String text = ("text" + i).intern();
            live.add(new WeakReference<>(text));
            if (i % 2 == 0) live.add(text);
        }
        System.gc();
        Reference.reachabilityFence(live);
    }
}
