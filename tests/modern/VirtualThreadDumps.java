// Flags: --add-opens java.base/java.lang=ALL-UNNAMED -Djdk.virtualThreadScheduler.parallelism=3
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import javax.management.ObjectName;

/** Thread dumps and heap dumps show virtual threads, and keep their frames and locks apart from their carriers'. */
public class VirtualThreadDumps {
    static class CarriersLock {}
    static class SpinnersLock {}
    static class ParkersLock {}
    static class Blocker {}

    static final HotSpotDiagnosticMXBean DIAGNOSTICS = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    static final Object CARRIERS_LOCK = new CarriersLock();
    static final Object SPINNERS_LOCK = new SpinnersLock();
    static final Object PARKERS_LOCK = new ParkersLock();
    static volatile boolean isSpinning;
    static volatile boolean isDone;

    static void spinWithLock() {
        synchronized (SPINNERS_LOCK) {
            for (isSpinning = true; !isDone; ) Thread.onSpinWait();
        }
    }

    static void carry(Virtual.Stepper stepper) {
        synchronized (CARRIERS_LOCK) {
            try {
                stepper.step();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void parkWithLock() {
        synchronized (PARKERS_LOCK) {
            parkUnpinned();
        }
    }

    static void parkUnpinned() {
        while (!isDone) LockSupport.park(new Blocker());
    }

    static void wantLock() {
        synchronized (PARKERS_LOCK) {
            Check.that(isDone, "the other thread has kept the lock");
        }
    }

    static String command(String operation, String... arguments) throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), operation, new Object[] {arguments},
                new String[] {String[].class.getName()});
    }

    /** The lines from the first that has this text, up to an empty one. */
    static String paragraph(String dump, String start) {
        Check.that(dump.contains(start), dump + " has " + start);
        return (dump.substring(dump.indexOf(start)) + "\n\n").split("\n\n")[0];
    }

    static void checkOrder(String text, String... parts) {
        int from = 0;
        for (String part : parts) {
            from = text.indexOf(part, from);
            Check.that(from >= 0, text + " has " + part + " in its place");
        }
    }

    static void carrierShowsItsOwn(Thread carrier, Thread spinner) throws Exception {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {carrier.threadId()}, true, false)[0];
        Check.same(Thread.State.WAITING, info.getThreadState());
        Check.equal(spinner.threadId(), info.getLockOwnerId());
        Check.that(!Arrays.toString(info.getStackTrace()).contains("spinWithLock"), "the frames are the carrier's");
        Check.equal(1, info.getLockedMonitors().length);
        Check.same("carry", info.getLockedMonitors()[0].getLockedStackFrame().getMethodName());

        checkOrder(paragraph(command("threadPrint"), "\"carrier\""), "Carrying virtual thread #" + spinner.threadId(),
                ".carry(", "- locked", "CarriersLock", "Mounted virtual thread #" + spinner.threadId(), ".spinWithLock(", "SpinnersLock");
    }

    static void fileListsVirtualThreads(Path folder) throws Exception {
        Path file = folder.resolve("threads");
        checkOrder(command("threadDumpToFile", file.toString()), "Created");
        checkOrder(command("threadDumpToFile", file.toString()), "exists");
        String dump = Files.readString(file);
        checkOrder(paragraph(dump, "\"spinner\""), "virtual", "spinWithLock");
        checkOrder(paragraph(dump, "\"parker\""), "virtual", "parkUnpinned", "parkWithLock");
        if (Runtime.version().feature() >= 25) {
            checkOrder(paragraph(dump, "\"spinner\""), "RUNNABLE", "spinWithLock", "- locked", "SpinnersLock");
            checkOrder(paragraph(dump, "\"parker\""), "WAITING", "parking to wait for", "Blocker", "parkWithLock",
                    "- locked", "ParkersLock");
            checkOrder(paragraph(dump, "\"blocked\""), "BLOCKED", "wantLock", "waiting to lock", "ParkersLock");
            checkOrder(paragraph(dump, "\"carrier\""), ".carry(", "- locked", "CarriersLock");
        }
        Files.delete(file);
        DIAGNOSTICS.dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
        checkOrder(Files.readString(file), "\"unpinned\"", "parkUnpinned");
        Files.delete(file);
    }

    /** The names of the methods in each stack trace of a heap dump. */
    static List<List<String>> tracesIn(ByteBuffer dump) {
        final int header = 31, name = 1, frame = 4, trace = 5;
        Map<Long, String> names = new HashMap<>();
        Map<Long, String> frames = new HashMap<>();
        List<List<String>> traces = new ArrayList<>();
        for (int at = header; at < dump.limit(); at += 9 + dump.getInt(at + 5)) {
            ByteBuffer body = dump.slice(at + 9, dump.getInt(at + 5));
            switch (dump.get(at)) {
                case name -> names.put(body.getLong(), new String(dump.array(), at + 17, body.remaining()));
                case frame -> frames.put(body.getLong(), names.get(body.getLong()));
                case trace -> {
                    traces.add(new ArrayList<>());
                    for (body.position(12); body.hasRemaining(); ) traces.getLast().add(frames.get(body.getLong()));
                }
                default -> {}
            }
        }
        return traces;
    }

    static void heapDumpHasEachStack(Path folder) throws Exception {
        Path file = folder.resolve("heap.hprof");
        DIAGNOSTICS.dumpHeap(file.toString(), true);
        List<List<String>> traces = tracesIn(ByteBuffer.wrap(Files.readAllBytes(file)));
        Files.delete(file);
        Check.equal(2, traces.stream().filter(each -> each.contains("parkUnpinned")).count());
        Check.equal(1, traces.stream().filter(each -> each.contains("spinWithLock") && !each.contains("carry")).count());
        Check.equal(1, traces.stream().filter(each -> each.contains("carry")).count());
    }

    static Thread startAndAwait(Thread.Builder builder, Runnable body, Thread.State state) {
        Thread thread = builder.start(body);
        Virtual.await(thread, state);
        return thread;
    }

    public static void main(String[] arguments) throws Exception {
        var stepper = new Virtual.Stepper();
        Thread spinner = stepper.start(VirtualThreadDumps::spinWithLock);
        spinner.setName("spinner");
        Thread carrier = Thread.ofPlatform().name("carrier").daemon().start(() -> carry(stepper));
        while (!isSpinning) Thread.yield();
        List<Thread> others = List.of(
                startAndAwait(Thread.ofVirtual().name("parker"), VirtualThreadDumps::parkWithLock, Thread.State.WAITING),
                startAndAwait(Thread.ofVirtual().name("unpinned"), VirtualThreadDumps::parkUnpinned, Thread.State.WAITING),
                startAndAwait(Thread.ofVirtual().name("blocked"), VirtualThreadDumps::wantLock, Thread.State.BLOCKED),
                startAndAwait(Thread.ofPlatform().daemon(), VirtualThreadDumps::wantLock, Thread.State.BLOCKED));
        Check.same(Thread.State.BLOCKED,
                ManagementFactory.getThreadMXBean().getThreadInfo(others.getLast().threadId()).getThreadState());

        Path folder = Files.createTempDirectory("dumps");
        carrierShowsItsOwn(carrier, spinner);
        fileListsVirtualThreads(folder);
        heapDumpHasEachStack(folder);
        Files.delete(folder);

        isDone = true;
        others.forEach(LockSupport::unpark);
        for (Thread thread : others) thread.join();
        spinner.join();
    }
}
