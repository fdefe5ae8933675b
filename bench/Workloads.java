/** What vm_benchmark.cpp times. Each workload does {@code count} operations. */
public class Workloads {
    interface Step { int apply(int value); }

    record Link(Link next, int value) { }

    static final Step[] STEPS = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x >>> 1};
    static final Link[] SINK = new Link[64];
    static Link live;

    /** For timing start-up. */
    public static void main(String[] args) { }

    static int dispatch(int count) {
        int value = 0;
        for (int i = 0; i < count; i++) value = STEPS[i & 3].apply(value);
        return value;
    }

    static int allocate(int count) {
        for (int i = 0; i < count; i++) SINK[i & 63] = new Link(null, i);
        return SINK[0].value();
    }

    /** One full collection with {@code count} live objects. */
    static int collect(int count) {
        while (live == null || live.value() < count) live = new Link(live, live == null ? 1 : live.value() + 1);
        System.gc();
        return live.value();
    }
}
