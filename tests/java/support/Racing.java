import java.util.ArrayList;
import java.util.List;

/** Repeats steps side by side: for a moment, or for as long as -Dseconds=N says. */
public final class Racing {
    private static final int LEAST_STEPS = 3;

    private Racing() {}

    public static long deadline() {
        return System.nanoTime() + (long) (Double.parseDouble(System.getProperty("seconds", "0.4")) * 1e9);
    }

    public static void failOnUncaughtExceptions() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
    }

    /** Each step gets a daemon thread. */
    public static List<Thread> start(long deadline, List<Check.Action> steps) {
        failOnUncaughtExceptions();
        List<Thread> threads = new ArrayList<>();
        for (Check.Action step : steps) {
            Thread thread = new Thread(() -> {
                try {
                    for (long count = 0; count < LEAST_STEPS || System.nanoTime() - deadline < 0; count++) step.run();
                } catch (Throwable failure) {
                    throw new AssertionError(failure);
                }
            });
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
        return threads;
    }

    public static void run(List<Check.Action> steps) throws InterruptedException {
        for (Thread thread : start(deadline(), steps)) thread.join();
    }

    /** A step that leaves the other threads most of the time. */
    public static void collectNowAndThen() throws InterruptedException {
        long start = System.nanoTime();
        System.gc();
        Thread.sleep(1 + 2 * (System.nanoTime() - start) / 1_000_000);
    }
}
