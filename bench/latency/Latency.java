import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs each service on Moka's concurrent collector, and on G1 and ZGC of the JDK that runs this program, in a heap of 2.5
 * times the live data. The arguments are Moka's launcher and, optionally, the live megabytes and the seconds of each run.
 */
public class Latency {
    private static final List<String> SERVICES = List.of("SocialGraph", "EventWindow");

    private static void run(String title, List<String> vm, String service, int liveMegabytes, String seconds)
            throws IOException, InterruptedException {
        String heap = liveMegabytes * 5 / 2 + "m";
        Path log = Files.createTempFile("latency", ".log");
        List<String> command = new ArrayList<>(vm);
        command.addAll(List.of("-Xms" + heap, "-Xmx" + heap, "-Xlog:gc:file=" + log + "::filecount=0", "-cp",
                System.getProperty("java.class.path"), service, Integer.toString(liveMegabytes), seconds));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("MOKA_JDK", System.getProperty("java.home"));
        Process process = builder.start();
        String figures = new String(process.getInputStream().readAllBytes()).strip();
        if (process.waitFor() != 0) figures = "failed";
        long fullCollections = Files.readAllLines(log).stream().filter(line -> line.contains("Pause Full")).count();
        Files.delete(log);
        System.out.printf("%-12s %-5s %s full=%d%n", service, title, figures, fullCollections);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        int liveMegabytes = args.length > 1 ? Integer.parseInt(args[1]) : 1000;
        String seconds = args.length > 2 ? args[2] : "30";
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        for (String service : SERVICES) {
            run("Moka", List.of(args[0], "-XX:+UseConcurrentGC", "-XX:AOTMode=off"), service, liveMegabytes, seconds);
            run("G1", List.of(java, "-XX:+UseG1GC"), service, liveMegabytes, seconds);
            run("ZGC", List.of(java, "-XX:+UseZGC"), service, liveMegabytes, seconds);
        }
    }
}
