// Flags: -XX:NativeMemoryTracking=summary -XX:ReservedCodeCacheSize=48m
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/** VM.native_memory gives figures that add up, and that follow what the program does. */
public class NativeMemoryReport {
    static String run(String... words) throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "vmNativeMemory",
                new Object[] {words}, new String[] {String[].class.getName()});
    }

    static long number(String report, String pattern) {
        Matcher matcher = Pattern.compile(pattern).matcher(report);
        Check.that(matcher.find(), pattern + " is in " + report);
        return Long.parseLong(matcher.group(1));
    }

    static void thePartsAddUp() throws Exception {
        String report = run("scale=B");
        long reserved = 0;
        long committed = 0;
        for (String category : List.of("Java Heap", "Class", "Thread", "Code", "Other")) {
            long ownReserved = number(report, "- +" + category + " \\(reserved=(\\d+)B");
            long ownCommitted = number(report, "- +" + category + " \\(reserved=\\d+B, committed=(\\d+)B\\)");
            Check.that(0 < ownCommitted && ownCommitted <= ownReserved, category + " is plausible in " + report);
            reserved += ownReserved;
            committed += ownCommitted;
        }
        Check.equal(reserved, number(report, "\nTotal: reserved=(\\d+)B"));
        Check.equal(committed, number(report, "\nTotal: reserved=\\d+B, committed=(\\d+)B\n"));
        Check.equal(48, number(run("summary", "scale=mb"), "Code \\(reserved=(\\d+)MB"));
        Check.that(number(report, "Heap \\(reserved=(\\d+)B") >= Runtime.getRuntime().maxMemory(), "the heap fits");
    }

    static ByteBuffer buffer;

    static void differencesShowWhatWasAdded() throws Exception {
        Check.same("No baseline for comparison\n", run("summary.diff"));
        Check.same("Baseline taken\n", run("baseline"));
        Semaphore started = new Semaphore(0);
        Semaphore mayEnd = new Semaphore(0);
        new Thread(null, () -> {
            buffer = ByteBuffer.allocateDirect(200 << 20);
            started.release();
            mayEnd.acquireUninterruptibly();
        }, "large stack", 100 << 20).start();
        started.acquire();
        String report = run("summary.diff", "scale=MB");
        mayEnd.release();
        Check.that(number(report, "malloc=\\d+MB \\+(\\d+)MB") >= 150, "the buffer counts in " + report);
        Check.that(number(report, "thread #\\d+ \\+(\\d+)") >= 1, "the thread counts in " + report);
        Check.that(number(report, "stack: reserved=\\d+MB \\+(\\d+)MB") >= 100, "its stack is reserved in " + report);
        Check.that(number(report, "stack: .* committed=(\\d+)MB") < 50, "but hardly used in " + report);
        Check.that(number(report, "classes #\\d+ \\+(\\d+)") >= 1, "the lambda's class counts in " + report);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Check.same("Native memory tracking is not enabled\n", run());
            return;
        }
        thePartsAddUp();
        differencesShowWhatWasAdded();
        Check.that(run("scale=pages").startsWith("The scale must be"), "a bad scale is refused");
        Check.that(run("summary", "baseline").startsWith("Give only one"), "two actions are refused");
        TestAgent.runChild("-XX:NativeMemoryTracking=off", "NativeMemoryReport", "off");
    }
}
