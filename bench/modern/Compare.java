import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares start-up, virtual threads and downcalls on Moka and on the VM of the JDK that runs this program. Both use
 * that JDK's library, with their default flags. The argument is Moka's launcher.
 */
public class Compare {
    private static final int RUNS = 5, BATCHES_OF_HELLO = 11, HELLOS_IN_BATCH = 10;

    private static class Vm {
        final String launcher;
        final Map<String, List<Double>> figures = new LinkedHashMap<>();

        Vm(String launcher) {
            this.launcher = launcher;
        }

        List<String> command(String... arguments) {
            List<String> command = new ArrayList<>(List.of(launcher, "-cp", System.getProperty("java.class.path")));
            command.addAll(List.of(arguments));
            return command;
        }

        List<String> run(List<String> command) throws IOException, InterruptedException {
            ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
            builder.environment().put("MOKA_JDK", System.getProperty("java.home"));
            Process process = builder.start();
            List<String> lines = process.inputReader().lines().toList();
            if (process.waitFor() != 0) throw new IOException(command + " failed");
            return lines;
        }

        void add(String name, double figure) {
            figures.computeIfAbsent(name, key -> new ArrayList<>()).add(figure);
        }

        /** A shell starts the VMs, because Java takes several milliseconds to start a process. */
        void timeHello() throws IOException, InterruptedException {
            List<String> batch = new ArrayList<>(List.of("sh", "-ec", "\"$@\";".repeat(HELLOS_IN_BATCH), "sh"));
            batch.addAll(command("Hello"));
            long start = System.nanoTime();
            run(batch);
            add("Hello world, in ms", (System.nanoTime() - start) / 1e6 / HELLOS_IN_BATCH);
        }

        void measure(String name) throws IOException, InterruptedException {
            for (String line : run(command("--enable-native-access=ALL-UNNAMED", "Measures", name))) {
                String[] parts = line.split("=");
                add(parts[0], Double.parseDouble(parts[1]));
            }
        }

        double median(String name) {
            List<Double> sorted = figures.get(name).stream().sorted().toList();
            return sorted.get(sorted.size() / 2);
        }
    }

    public static void main(String[] args) throws Exception {
        Vm moka = new Vm(args[0]);
        Vm peer = new Vm(System.getProperty("java.home") + "/bin/java");
        for (int run = 0; run < BATCHES_OF_HELLO; run++) {
            moka.timeHello();
            peer.timeHello();
        }
        for (String name : List.of("crowd", "hand-over", "downcall")) {
            for (int run = 0; run < RUNS; run++) {
                moka.measure(name);
                peer.measure(name);
            }
        }
        System.out.println("| Work | Moka | Peer | Ratio |\n| --- | --- | --- | --- |");
        for (String name : moka.figures.keySet()) {
            System.out.printf("| %s | %.1f | %.1f | %.2f |%n", name, moka.median(name), peer.median(name),
                    moka.median(name) / peer.median(name));
        }
    }
}
