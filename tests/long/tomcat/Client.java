import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Asks for bills, and works each one out again with none of the application's code. */
final class Client implements Runnable {
    private static final int PATIENCE_MILLIS = 120_000;

    private final Server server;
    private final Random random;
    private final long intervalNanos;
    private final Runnable onAnswer;

    Client(Server server, int seed, long intervalNanos, Runnable onAnswer) {
        this.server = server;
        this.random = new Random(seed);
        this.intervalNanos = intervalNanos;
        this.onAnswer = onAnswer;
    }

    @Override
    public void run() {
        try {
            while (true) {
                long next = System.nanoTime() + intervalNanos;
                server.visit(this::order);
                onAnswer.run();
                TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
            }
        } catch (Exception e) {
            throw new AssertionError("a request had no answer", e);
        }
    }

    private void order(URL application, int generation) throws IOException {
        int first = random.nextInt(1_000_000);
        int count = 500 + random.nextInt(1000);
        URL url = new URL(application, "till?first=" + first + "&count=" + count);
        HttpURLConnection http = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
        http.setReadTimeout(PATIENCE_MILLIS);
        int status = http.getResponseCode();
        String actual;
        try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
            actual = status + " " + new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
        String expected = "200 " + bill(generation, first, count);
        if (!actual.equals(expected)) throw new AssertionError(url + " gave\n" + actual + "\nand not\n" + expected);
    }

    private static String bill(int generation, int first, int count) {
        long total = 0;
        int refused = 0;
        for (int code = first; code < first + count; code++) {
            if (code % 251 == 0) {
                refused++;
            } else if (code % 3 == 0) {
                total += code % 97;
            } else if (code % 3 == 1) {
                total += code % 89 * (code % 5);
            } else {
                total += code % 97 + code % 83 / 2;
            }
        }
        return "till-" + generation + ": " + (total + total / 5 + generation) + " \u20ac, " + refused + " refused";
    }
}
