// Since: 25
// Expect: allocation level=4 method=DumpedLocks::waitInside fate=scalar
// Eager flags: -XX:-UseOnStackReplacement -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,DumpedLocks::*
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** A dump of the threads accounts for each lock of a frame, also one that is left out or is being waited on. */
public class DumpedLocks {
    static final class Local {}

    static final class Gate {
        synchronized void pass(boolean waits) {
            try {
                if (waits) wait();
            } catch (InterruptedException expected) {
                // The dump is over.
            }
        }
    }

    static void waitInside(Gate gate, boolean waits) {
        synchronized (new Local()) {
            gate.pass(waits);
        }
    }

    public static void main(String[] args) throws Exception {
        Gate gate = new Gate();
        for (int i = 0; i < 5000; i++) waitInside(gate, false);
        Thread waiter = Thread.ofVirtual().start(() -> waitInside(gate, true));
        Virtual.await(waiter, Thread.State.WAITING);
        Path file = Files.createTempDirectory("dump").resolve("threads");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        String dump = Files.readString(file);
        Files.delete(file);
        Files.delete(file.getParent());
        Check.that(dump.matches("(?s).*at DumpedLocks.Gate.pass\\S*\\s+- locked <DumpedLocks.Gate.*"), dump);
        Check.that(dump.matches("(?s).*at DumpedLocks.waitInside\\S*\\s+- (lock is eliminated|locked <DumpedLocks.Local).*"), dump);
        waiter.interrupt();
    }
}
