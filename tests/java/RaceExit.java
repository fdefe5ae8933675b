// Flags: -XX:CompileThresholdScaling=0.02
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A VM ends in each way in the midst of the other races and of both compilers, quietly and with the right status. */
public class RaceExit {
    static final boolean IS_LONG = System.getProperty("seconds") != null;

    enum Way {
        EXIT(7), HALT(8), RETURN(0), SIGNAL(143);

        final int status;

        Way(int status) { this.status = status; }
    }

    static void end(Way way, int millis) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("hook")));
        List<Check.Action> steps = new ArrayList<>(RaceDeoptimization.steps());
        steps.addAll(RaceClassLoading.steps());
        steps.addAll(RaceUnloading.steps());
        steps.addAll(RaceMonitors.steps());
        Racing.start(System.nanoTime() + Long.MAX_VALUE / 2, steps);
        Thread.sleep(millis);
        switch (way) {
            case EXIT -> System.exit(way.status);
            case HALT -> Runtime.getRuntime().halt(way.status);
            case RETURN -> {}
            case SIGNAL -> {
                sun.misc.Signal.raise(new sun.misc.Signal("TERM"));
                Thread.sleep(Long.MAX_VALUE);
            }
        }
    }

    static void watch(Way way, int millis) throws Exception {
        List<String> command = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        if (!IS_LONG) command.removeAll(List.of("-Xcomp", "-Xbatch"));  // They make starting slow.
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "RaceExit", way.name(), "" + millis));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        if (!child.waitFor(150, TimeUnit.SECONDS)) {
            child.destroyForcibly();
            throw new AssertionError("it does not end: " + command);
        }
        String outcome = child.exitValue() + " " + new String(child.getInputStream().readAllBytes());
        Check.that(outcome.equals(way.status + (way == Way.HALT ? " " : " hook")), command + " ends well: " + outcome);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            end(Way.valueOf(args[0]), Integer.parseInt(args[1]));
            return;
        }
        long deadline = Racing.deadline();
        do {
            for (Way way : Way.values()) watch(way, ThreadLocalRandom.current().nextInt(IS_LONG ? 1000 : 150));
        } while (System.nanoTime() - deadline < 0);
    }
}
