// Flags: -Xmn1m -XX:+VerifyHeap
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;

/** In hot code too, a class is initialised by its first use, on that thread, once, and whatever its initialiser does. */
public class ClassInitialization {
    public static final List<String> ORDER = new ArrayList<>();
    static final Thread MAIN = Thread.currentThread();
    static Object garbage;

    /** Moves every young object. */
    public static int note(String name) {
        Check.same(MAIN, Thread.currentThread());
        ORDER.add(name);
        System.gc();
        for (int i = 0; i < 100; i++) garbage = new long[100];
        return 1;
    }

    public static class Made { static { note("new"); } }
    public static class Read { static int value = note("getstatic"); }
    public static class Written { static int value; static { note("putstatic"); } }
    public static class Named { static { note("only named"); } }

    public static class Called {
        static { note("invokestatic"); }

        static String join(int[] a, long b, String c, Object d, Object e, Object f, Object g, int[] h) {
            return "" + a[0] + b + c + d + e + f + g + h[0];
        }
    }

    /** No result of `new`, of the load or of the store is used. */
    public static class User implements IntFunction<Object> {
        @Override public Object apply(int use) {
            Object[] unused = new Named[use & 1];
            if (use == 1) new Made();
            if (use == 2) use += 0 * Read.value;
            if (use == 3) Written.value = 0;
            if (use != 4) return unused.length > 0 && unused[0] instanceof Named;
            return Called.join(new int[] {1}, 2, new String("3"), List.of(4), new StringBuilder("5"), 6.0, 7f, new int[] {8});
        }
    }

    static void firstUseInitializes(int warmUp) throws ReflectiveOperationException {
        Definer allocating = new Definer(User.class, Made.class, Read.class, Written.class, Named.class, Called.class) {
            @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                Check.same(MAIN, Thread.currentThread());
                garbage = new byte[300_000];
                return super.loadClass(name, resolve);
            }
        };
        IntFunction<Object> user = allocating.instantiate(User.class);
        List<String> expected = List.of("new", "getstatic", "putstatic", "invokestatic");
        ORDER.clear();
        for (int use = 1; use <= 4; use++) {
            for (int i = 0; i < warmUp; i++) user.apply(0);
            Check.same(expected.subList(0, use - 1), ORDER);
            Check.same(use < 4 ? false : "123[4]56.07.08", user.apply(use));
            Check.same(expected.subList(0, use), ORDER);
        }
    }

    static final CountDownLatch begun = new CountDownLatch(1);

    static class Slow {
        static int value;

        static {
            // The methods are compiled now, by the one thread that may see the field unset.
            for (int i = 0; i < 20_000; i++) Check.equal(0, read() + call());
            begun.countDown();
            try {
                Thread.sleep(30);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            value = 21;
        }

        static int get() { return value; }
    }

    static int read() { return Slow.value; }
    static int call() { return Slow.get(); }

    static void othersWait() throws Exception {
        List<FutureTask<Integer>> reads = List.of(new FutureTask<>(() -> read()), new FutureTask<>(() -> call()));
        for (FutureTask<Integer> read : reads) {
            new Thread(() -> {
                while (begun.getCount() > 0) Thread.yield();
                read.run();
            }).start();
        }
        Check.equal(21, read());
        for (FutureTask<Integer> read : reads) Check.equal(21, read.get());
    }

    static class Hen { static int value = Egg.value + 1; }
    static class Egg { static int value = Hen.value + 10; }

    static int recurse() { return recurse() + 1; }

    static class TooDeep { static int value = recurse(); }
    static class TooLarge { static int value = new long[Integer.MAX_VALUE].length; }

    static void failsForAll(Class<? extends Error> error, Check.Action use) throws Exception {
        Check.thrown(error, use);
        FutureTask<Error> elsewhere = new FutureTask<>(() -> Check.thrown(NoClassDefFoundError.class, use));
        new Thread(elsewhere).start();
        Check.that(elsewhere.get().getCause().getMessage().contains(error.getName()), "the first failure is named");
    }

    public static void main(String[] args) throws Exception {
        for (int warmUp : new int[] {0, 300, 20_000}) firstUseInitializes(warmUp);
        othersWait();
        Check.equal(11, Hen.value);
        Check.equal(10, Egg.value);
        failsForAll(StackOverflowError.class, () -> TooDeep.value++);
        failsForAll(OutOfMemoryError.class, () -> TooLarge.value++);
    }
}
