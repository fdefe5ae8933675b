// Flags: -XX:CompileThresholdScaling=0.02
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** A class arrives, or a call site changes, just as code that assumes the opposite is compiled, installed or run. */
public class RaceClassLoading {
    public interface Sided { int sides(); }

    public abstract static class Shape implements Sided {
        public final int expected;

        public Shape(int expected) { this.expected = expected; }
    }

    public static class Triangle extends Shape {
        public Triangle() { super(3); }
        @Override public int sides() { return 3; }
    }

    public static class Square extends Shape {
        public Square() { super(4); }
        @Override public int sides() { return 4; }
    }

    public interface Round extends Runnable { void offer(Object shape); }

    public static class Caller implements Round {
        volatile Shape shape;
        volatile boolean isLast;

        @Override public void offer(Object next) {
            boolean hadOne = shape != null;
            shape = (Shape) next;
            isLast = hadOne;
        }

        static int viaInterface(Sided sided) { return sided.sides(); }

        void check() {
            for (int i = 0; i < 20; i++) {
                Shape now = shape;
                Check.equal(2L * now.expected, now.sides() + viaInterface(now));
            }
        }

        @Override public void run() {
            while (!isLast) check();
            for (int i = 0; i < 50; i++) check();
        }
    }

    /** Each round has its own hierarchy, and two threads link the second subclass at once. */
    static void loadSubclass() throws Exception {
        Definer loader = new Definer(Sided.class, Shape.class, Triangle.class, Square.class, Caller.class);
        Round round = loader.instantiate(Caller.class);
        round.offer(loader.instantiate(Triangle.class));
        Class<?> square = loader.loadClass(Square.class.getName());
        long delay = ThreadLocalRandom.current().nextLong(1L << ThreadLocalRandom.current().nextInt(16, 26));
        Runnable arrive = () -> {
            LockSupport.parkNanos(delay);
            try {
                round.offer(square.getConstructor().newInstance());
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
            round.run();
        };
        List<Thread> threads = List.of(new Thread(arrive), new Thread(arrive));
        threads.forEach(Thread::start);
        round.run();
        for (Thread thread : threads) thread.join();
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();
    static volatile int announced;

    static void retarget() {
        SITE.setTarget(MethodHandles.constant(int.class, announced + 1));
        MutableCallSite.syncAll(new MutableCallSite[] {SITE});
        announced++;
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(10_000_000));
    }

    static void callThroughSite() throws Throwable {
        for (int i = 0; i < 1000; i++) Check.that(announced <= (int) THROUGH_SITE.invokeExact(), "the old target is gone");
        LockSupport.parkNanos(100_000);
    }

    static List<Check.Action> steps() {
        return List.of(RaceClassLoading::loadSubclass, RaceClassLoading::retarget, RaceClassLoading::callThroughSite);
    }

    public static void main(String[] args) throws InterruptedException {
        Racing.run(steps());
    }
}
