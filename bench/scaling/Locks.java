import java.lang.management.ManagementFactory;
import java.util.stream.Stream;

/** Many locks, held by one thread. */
class Locks {
    static final class Node {
        final Node left, right;

        Node(int size) {
            left = size > 1 ? new Node(size / 2) : null;
            right = size > 2 ? new Node((size - 1) / 2) : null;
        }

        synchronized int size() { return 1 + (left != null ? left.size() : 0) + (right != null ? right.size() : 0); }
    }

    static void synchronizedTree(int nodes) {
        Node root = new Node(nodes);
        for (int pass = 0; pass < 10; pass++) root.size();
    }

    static Object[] newLocks(int count) { return Stream.generate(Object::new).limit(count).toArray(); }

    static void holding(Object[] locks, int count, Runnable action) {
        if (count == 0) action.run();
        else synchronized (locks[count - 1]) { holding(locks, count - 1, action); }
    }

    /** Taking the old locks again inflates them all. */
    static void monitors(int count) {
        Object[] locks = newLocks(count);
        holding(locks, count, () -> holding(locks, count, System::gc));
    }

    static void reported(int count) {
        holding(newLocks(count), count, () -> ManagementFactory.getThreadMXBean().dumpAllThreads(true, true));
    }
}
