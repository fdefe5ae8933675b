// Flags: -Xmn1m -XX:CompileThresholdScaling=0.02 -XX:StressDeopt=3000
// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,RaceDeoptimization*::apart*
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntUnaryOperator;

/** Frames with removed, stack-allocated and locked objects are rebuilt while other threads collect and walk them. */
public class RaceDeoptimization {
    public static class Link {
        int value;
        Link next;

        Link(int value, Link next) {
            this.value = value;
            this.next = next;
        }

        int weight() { return 1; }
    }

    /** Never used, but linking it invalidates the code of its loader. */
    public static class Heavy extends Link {
        public Heavy() { super(0, null); }
        @Override int weight() { return 2; }
    }

    public static class Work implements IntUnaryOperator {
        static Object kept;

        static int apartBorrow(Link link, int x) {
            link.next = new Link(x, null);
            kept = new int[x & 63];
            return link.weight();
        }

        /** Each bit of `rare` takes a path that has not been compiled. */
        static int turn(int x, int rare) {
            Link removed = new Link(x, new Link(1, null)), lent = new Link(2, null);
            int[] scratch = new int[8];
            scratch[x & 7] = x;
            synchronized (removed) {
                int sum = apartBorrow(lent, x);
                if ((rare & 1) != 0) kept = removed;
                if ((rare & 2) != 0) Check.that(Thread.holdsLock(removed), "the lock is held");
                try {
                    sum += 4 / (~rare & 4);
                } catch (ArithmeticException e) {
                    sum++;
                }
                return sum + removed.value + removed.next.value + lent.value + lent.next.value + scratch[x & 7];
            }
        }

        @Override public int applyAsInt(int rare) {
            int wrong = 0;
            for (int x = 0; x < 300; x++) wrong |= turn(x, x == 299 ? rare : 0) ^ 3 * x + 5;
            return wrong;
        }
    }

    record Job(Definer loader, IntUnaryOperator work) {}

    static volatile Job job;

    static Job newJob() throws ReflectiveOperationException {
        Definer loader = new Definer(Link.class, Heavy.class, Work.class);
        return new Job(loader, loader.instantiate(Work.class));
    }

    static void work() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        Check.equal(0, job.work.applyAsInt(random.nextInt(500) == 0 ? 1 << random.nextInt(3) : 0));
    }

    static void invalidate() throws Exception {
        Thread.sleep(ThreadLocalRandom.current().nextInt(120));
        job.loader.instantiate(Heavy.class);
        job = newJob();
    }

    static void walkStacks() throws InterruptedException {
        Check.that(Thread.getAllStackTraces().get(Thread.currentThread()).length > 0, "this thread has frames");
        Thread.sleep(3);
    }

    static List<Check.Action> steps() throws ReflectiveOperationException {
        job = newJob();
        return List.of(RaceDeoptimization::work, RaceDeoptimization::work, RaceDeoptimization::invalidate,
                RaceDeoptimization::walkStacks, Racing::collectNowAndThen);
    }

    public static void main(String[] args) throws Exception {
        Racing.run(steps());
    }
}
