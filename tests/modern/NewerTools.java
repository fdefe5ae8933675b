// Flags: -Djdk.attach.allowAttachSelf=true
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.consumer.RecordingFile;

/** The parts of the tools' interfaces that differ between releases. */
public class NewerTools {
    static Object sink;

    /** Runs one of the JDK's programs, and returns what it prints. */
    static String run(String program, String... arguments) throws Exception {
        var command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", program).toString()));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        Check.that(process.waitFor() == 0, "it succeeded, and printed " + output);
        return output;
    }

    /** These functions lie before, at and after the places where the newer management table differs. */
    static void managementFunctionsAreInPlace() {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long ownBefore = threads.getCurrentThreadAllocatedBytes();
        sink = new byte[1 << 20];
        long own = threads.getCurrentThreadAllocatedBytes();
        Check.that(own - ownBefore >= 1 << 20, "the array was counted");
        Check.that(threads.getTotalThreadAllocatedBytes() >= own, "the total includes this thread");
        Check.that(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >= 1 << 20, "the heap is in use");
        Check.same(null, threads.findDeadlockedThreads());
        Check.equal(threads.getThreadCount(), threads.dumpAllThreads(false, false).length);
    }

    static void recordingsCanBeRead() throws Exception {
        Path file = Files.createTempFile("recording", ".jfr");
        try {
            run("java", "-XX:StartFlightRecording=filename=" + file, "-cp", System.getProperty("java.class.path"),
                    "NewerTools", "collect");
            Check.that(run("jfr", "print", file.toString()).contains("jdk.GarbageCollection {"), "jfr prints a collection");
            Check.that(RecordingFile.readAllEvents(file).stream()
                    .anyMatch(event -> event.getEventType().getName().equals("jdk.GarbageCollection")), "it has a collection");
        } finally {
            Files.delete(file);
        }
    }

    static void toolsCanAttach() throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        Check.same(System.getProperty("java.home"), self.getSystemProperties().getProperty("java.home"));
        self.detach();
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            System.gc();
            return;
        }
        managementFunctionsAreInPlace();
        recordingsCanBeRead();
        toolsCanAttach();
    }
}
