import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/** The program that tests/monitoring/test_recorder.py records. Its argument names what it does. */
public class Recorded {
    static final class Door {}

    static boolean hasRunFor(long millis) {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() > millis * 1_000_000;
    }

    static void work() throws ReflectiveOperationException {
        for (int i = 1; i <= 5000 || !hasRunFor(2000); i++) {
            for (int k = 0; k < 10; k++) Workload.round(i);
            if (i % 1000 == 0) Workload.replacePlugin();
        }
    }

    static void passThrough(Door door) {
        synchronized (door) {
            Workload.sink = door;
        }
    }

    static void block() throws InterruptedException {
        Door door = new Door();
        Thread visitor = new Thread(() -> passThrough(door), "visitor \u20ac\ud83d\ude00");
        synchronized (door) {
            visitor.start();
            while (visitor.getState() != Thread.State.BLOCKED) Thread.yield();
            Thread.sleep(50);
        }
        visitor.join();
        synchronized (door) {
            door.wait(40);
        }
        LockSupport.parkNanos(door, 30_000_000);
    }

    static void collectAtDepth(int depth) {
        if (depth > 0) {
            collectAtDepth(depth - 1);
            return;
        }
        for (int i = 0; i < 20_000; i++) Workload.allocate();
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "work" -> work();
            case "block" -> block();
            case "deep" -> collectAtDepth(100);
            case "collect" -> {
                // Each collection is a few events, so this makes many chunks.
                for (int i = 0; i < 3_000_000; i++) Workload.sink = new byte[1000];
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
