import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** The program of tests/long/redeploy. Its arguments are a folder that holds "site", and the three settings. */
public final class Redeploy {
    private static final int CLIENTS = 4;

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            System.err.print("FAILED in " + thread.getName() + ": ");
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        long duration = TimeUnit.SECONDS.toNanos(Long.parseLong(args[1]));
        int rate = Integer.parseInt(args[2]);
        int requests = Integer.parseInt(args[3]);

        Server server = new Server(Path.of(args[0]));
        Semaphore answered = new Semaphore(0);
        long interval = rate == 0 ? 0 : TimeUnit.SECONDS.toNanos(CLIENTS) / rate;
        for (int i = 0; i < CLIENTS; i++) {
            Thread client = new Thread(new Client(server, i, interval, answered::release), "client " + i);
            client.setDaemon(true);
            client.start();
        }

        Footprint footprint = new Footprint();
        long start = System.nanoTime();
        long served = 0;
        for (int sample = 1; sample <= Footprint.SAMPLES; sample++) {
            long due = start + duration / Footprint.SAMPLES * sample;
            do {
                answered.acquire(requests);
                served += requests + answered.drainPermits();
                server.redeploy();
            } while (System.nanoTime() - due < 0);
            footprint.sample(server.generation(), served, server::survivors);
        }
        boolean isLevel = footprint.judge();
        System.out.println(isLevel ? "PASSED" : "FAILED");
        System.exit(isLevel ? 0 : 1);
    }
}
