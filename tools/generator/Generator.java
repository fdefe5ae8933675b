import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Writes random programs, and checks that each compiled level computes what the interpreter does. */
public final class Generator {
    private final Options options;
    private final Tally tally;
    private long nextSeed;

    private Generator(Options options) {
        this.options = options;
        tally = new Tally(options);
        nextSeed = options.seed;
    }

    public static void main(String[] args) throws InterruptedException {
        Options options;
        try {
            options = new Options(args);
        } catch (IllegalArgumentException e) {
            System.err.print(e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        if (options.wantsHelp) {
            System.out.print(Options.USAGE);
        } else if (options.onlyPrints) {
            for (int i = 0; i < options.count; i++) System.out.print(Writer.write(options.seed + i).source());
        } else {
            System.exit(new Generator(options).run() ? 0 : 1);
        }
    }

    private boolean run() throws InterruptedException {
        Runnable endVms = () -> ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().addShutdownHook(new Thread(endVms));
        Callable<Void> job = () -> {
            for (List<Program> batch; !(batch = takeBatch()).isEmpty(); ) {
                new Comparison(options.forBatch(options.batchOf(batch.get(0).seed)), tally, batch).run();
            }
            return null;
        };
        boolean isWhole = true;
        for (Future<Void> done : Executors.newCachedThreadPool().invokeAll(Collections.nCopies(options.jobs, job))) {
            try {
                done.get();
            } catch (ExecutionException e) {
                e.getCause().printStackTrace();
                isWhole = false;
            }
        }
        return tally.printSummary() && isWhole;
    }

    private synchronized List<Program> takeBatch() {
        List<Program> programs = new ArrayList<>();
        long batch = options.batchOf(nextSeed);
        while (nextSeed < options.seed + options.count && options.batchOf(nextSeed) == batch && !tally.mustStop()) {
            programs.add(Writer.write(nextSeed++));
        }
        return programs;
    }
}
