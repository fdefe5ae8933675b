import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Signal;

/** The process that tests/monitoring inspects. It does what each line of its input says, and then prints "done". */
public class Monitored {
    static class Base {
        final long inherited = -5;
    }

    static final class Sample extends Base {
        static final double SHARE = 0.25;
        static Object latest;

        final boolean flag = true;
        final byte small = -2;
        final char letter = '\u20ac';
        final short medium = -300;
        final float fraction = 1.5f;
        final int number;
        final Object next;

        Sample(int number, Object next) {
            this.number = number;
            this.next = next;
        }
    }

    static final class Garbage {}

    static final class OnStack {
        Object payload;
    }

    static final class Payload {}

    static final class InClassValue {}

    static final ClassValue<Object> VALUES = new ClassValue<>() {
        @Override
        protected Object computeValue(Class<?> type) {
            return new InClassValue();
        }
    };
    static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
    static final ReentrantLock LOCK = new ReentrantLock();
    static final List<Object> KEPT = new ArrayList<>();
    static final byte[] DONE = "done\n".getBytes();
    static Object[] filler;
    static volatile Object sink;

    static void done() {
        System.out.write(DONE, 0, DONE.length);
        System.out.flush();
    }

    /** Arrays of every width, of which some are larger than the dump's buffer. */
    static void makeArrays() {
        long[] longs = new long[300_001];
        byte[] bytes = new byte[2_500_003];
        Object[] references = new Object[200_003];
        for (int i = 0; i < longs.length; i++) longs[i] = -i;
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i % 101);
        references[references.length - 1] = longs;
        KEPT.addAll(List.of(bytes, references, new char[] {'a', '\u20ac', 'z'}, new int[] {1, -2, 3, -4, 0x01020304}));
    }

    /** Allocates on several threads, so that the young spaces hold the ends of many buffers. */
    static void churn() throws InterruptedException {
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                Object[] recent = new Object[2000];
                for (int n = 0; n < 200_000; n++) recent[n % recent.length] = new Object[n % 40];
                sink = recent;
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    /** Waits with a heap that has no room for even the smallest object. */
    static void waitWithFullHeap() throws IOException {
        done();
        System.in.read();
        for (int length = 1 << 16; length > 0; length /= 4) {
            try {
                while (true) {
                    Object[] link = new Object[length];
                    link[0] = filler;
                    filler = link;
                }
            } catch (OutOfMemoryError e) {
                // Go on with smaller arrays.
            }
        }
        done();
        System.in.read();
        filler = null;
    }

    static int waitIf(boolean waits, OnStack holder) throws IOException {
        if (waits) {
            done();
            System.in.read();
        }
        return holder.payload != null ? 1 : 0;
    }

    static int holdOnStack(boolean waits, Object payload) throws IOException {
        OnStack holder = new OnStack();
        holder.payload = payload;
        return waitIf(waits, holder);
    }

    static void parkAtDepth(int depth, CountDownLatch arrived) {
        if (depth > 0) parkAtDepth(depth - 1, arrived);
        arrived.countDown();
        while (true) LockSupport.park();
    }

    /** Starts threads enough for their dump to be larger than a socket's buffer. */
    static void startCrowd() throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(200);
        for (int i = 0; i < 200; i++) {
            Thread thread = new Thread(() -> parkAtDepth(200, arrived));
            thread.setDaemon(true);
            thread.start();
        }
        arrived.await();
    }

    /** Sends SIGQUIT to this process, and waits until it has been answered, which a later signal then is too. */
    static void signalToQuit() throws Exception {
        CountDownLatch answered = new CountDownLatch(1);
        Signal later = new Signal("WINCH");
        Signal.handle(later, signal -> answered.countDown());
        new ProcessBuilder("sh", "-c", "kill -QUIT $PPID; kill -WINCH $PPID").start().waitFor();
        answered.await();
    }

    /** Leaves a Class object behind whose class never counts as loaded, as the loser of a race to load one does. */
    static void defineAgain() throws Exception {
        byte[] file = Monitored.class.getResourceAsStream("Monitored$Base.class").readAllBytes();
        Check.thrown(LinkageError.class, () -> MethodHandles.lookup().defineClass(file));
    }

    static void obey(String line) throws Exception {
        switch (line) {
            case "gc" -> System.gc();
            case "arrays" -> makeArrays();
            case "churn" -> churn();
            case "rename" -> Thread.currentThread().setName("\ud55c\ud83d\ude00\u20ac\udbff\udfff");
            case "duplicate" -> defineAgain();
            case "crowd" -> startCrowd();
            case "quit" -> signalToQuit();
            case "garbage" -> {
                for (int i = 0; i < 50; i++) sink = new Garbage();
                sink = null;
            }
            case "stack" -> {
                for (int i = 0; i < 30_000; i++) holdOnStack(false, null);
                holdOnStack(true, new Payload());
            }
            case "fill" -> waitWithFullHeap();
            case "exhaust" -> {
                while (true) KEPT.add(new long[1000]);
            }
            case "exit" -> System.exit(0);
            case "halt" -> Runtime.getRuntime().halt(0);
            default -> throw new IllegalArgumentException(line);
        }
    }

    public static void agentmain(String options) {
        System.out.println("agent " + options);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 100; i++) Sample.latest = new Sample(i, Sample.latest);
        VALUES.get(Sample.class);
        LOCK.lock();
        synchronized (Sample.latest) {
            done();
            for (String line; (line = INPUT.readLine()) != null; done()) obey(line);
        }
    }
}
