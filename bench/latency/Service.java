import java.util.Arrays;
import java.util.Locale;

/**
 * A program that keeps much data alive and serves requests, and the measurement of its latency and throughput.
 *
 * <p>Requests are due at a fixed rate. A latency counts from that time, so a pause is charged to every request that it
 * delays. Afterwards the requests come as fast as they can be served.
 */
public abstract class Service {
    private static final long SECOND = 1_000_000_000;
    private static final int REQUESTS_IN_SECOND = 10_000, WARM_UP_SECONDS = 3, FLAT_OUT_SECONDS = 8;

    private long seed = 88172645463325252L;

    protected abstract void serve();

    /** Fails if the data is damaged. */
    protected abstract void check();

    protected final int random(int bound) {
        seed ^= seed << 13;
        seed ^= seed >>> 7;
        seed ^= seed << 17;
        return (int) ((seed >>> 33) * bound >>> 31);
    }

    protected static void require(boolean holds, String claim) {
        if (!holds) throw new IllegalStateException("false: " + claim);
    }

    private long[] latencies(int seconds) {
        long[] nanos = new long[seconds * REQUESTS_IN_SECOND];
        long start = System.nanoTime();
        for (int i = 0; i < nanos.length; i++) {
            long due = start + i * SECOND / REQUESTS_IN_SECOND;
            while (System.nanoTime() < due) Thread.onSpinWait();
            serve();
            nanos[i] = System.nanoTime() - due;
        }
        return nanos;
    }

    private long requestsInSecond(int seconds) {
        long count = 0;
        for (long end = System.nanoTime() + seconds * SECOND; System.nanoTime() < end; count++) serve();
        return count / seconds;
    }

    /** Prints one line of figures. */
    protected final void measure(int seconds) {
        requestsInSecond(WARM_UP_SECONDS);
        latencies(1);
        long[] nanos = latencies(seconds);
        long throughput = requestsInSecond(FLAT_OUT_SECONDS);
        check();
        Arrays.sort(nanos);
        System.out.printf(Locale.ROOT, "p99_ms=%.3f p999_ms=%.3f max_ms=%.3f ops_per_s=%d%n", nanos[nanos.length / 100 * 99] / 1e6,
                nanos[nanos.length / 1000 * 999] / 1e6, nanos[nanos.length - 1] / 1e6, throughput);
    }
}
