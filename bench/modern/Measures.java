import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** What Compare runs in each VM. The argument names a measure, whose figures are printed as lines of NAME=VALUE. */
public class Measures {
    private static final long NANOS_TO_REPEAT = 3_000_000_000L;

    private interface Batch {
        void run(int operations) throws Throwable;
    }

    /** Repeats a batch for some seconds, and returns the nanoseconds for one operation of the fastest. */
    private static double fastest(int operations, Batch batch) throws Throwable {
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + NANOS_TO_REPEAT; System.nanoTime() < end;) {
            long start = System.nanoTime();
            batch.run(operations);
            best = Math.min(best, System.nanoTime() - start);
        }
        return (double) best / operations;
    }

    private static double peakMegabytes() throws Exception {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(row -> row.startsWith("VmHWM:")).findAny().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
    }

    /** Starts a million virtual threads, waits until all have begun to park, and then lets them finish. */
    private static void crowd() throws Exception {
        long start = System.nanoTime();
        Thread[] threads = new Thread[1_000_000];
        CountDownLatch arrived = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                arrived.countDown();
                LockSupport.park();
            });
        }
        arrived.await();
        for (Thread thread : threads) LockSupport.unpark(thread);
        for (Thread thread : threads) thread.join();
        System.out.println("A million virtual threads, in ms=" + (System.nanoTime() - start) / 1e6);
        System.out.println("Their peak memory, in MB=" + peakMegabytes());
    }

    /** Two virtual threads that wake each other in turn. */
    private static class HandOvers {
        final Thread[] players = new Thread[2];
        volatile int turn = -1;

        void play(int player, int count) {
            for (int mine = player; mine < count; mine += 2) {
                while (turn != mine) LockSupport.park();
                turn = mine + 1;
                LockSupport.unpark(players[1 - player]);
            }
        }

        void run(int count) throws InterruptedException {
            players[0] = Thread.startVirtualThread(() -> play(0, count));
            players[1] = Thread.startVirtualThread(() -> play(1, count));
            turn = 0;
            LockSupport.unpark(players[0]);
            for (Thread player : players) player.join();
        }
    }

    private static class Downcalls {
        static final MethodHandle ABS = Linker.nativeLinker().downcallHandle(
                Linker.nativeLinker().defaultLookup().find("abs").orElseThrow(), FunctionDescriptor.of(JAVA_INT, JAVA_INT));

        static void run(int count) throws Throwable {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += (int) ABS.invokeExact(-i);
            if (sum != (long) count * (count - 1) / 2) throw new AssertionError(sum);
        }
    }

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "crowd" -> crowd();
            case "hand-over" -> System.out.println("A hand-over, in ns=" + fastest(100_000, count -> new HandOvers().run(count)));
            case "downcall" -> System.out.println("A trivial downcall, in ns=" + fastest(100_000, Downcalls::run));
            default -> throw new IllegalArgumentException("no such measure: " + args[0]);
        }
    }
}
