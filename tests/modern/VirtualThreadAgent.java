// Eager flags: -XX:-UseOnStackReplacement
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** JVMTI's functions and events for virtual threads. The agent is native/virtual_agent.cpp, in a JVM of its own. */
public class VirtualThreadAgent {
    static final int FRAME_POP = 61, METHOD_ENTRY = 65, WAITED = 74, START = 87, END = 88;
    static final int NOT_SUSPENDED = 13, ALREADY_SUSPENDED = 14, NOT_ALIVE = 15, DUPLICATE = 40, INTERRUPT = 52,
            UNSUPPORTED = 73;
    static final int TERMINATED = 2, PARKED = 0x291, SUSPENDED = 0x100000;
    static final String LIBRARY = System.getProperty("java.library.path") + "/libvirtualagent.so";

    static native int count(int event);
    static native int mistakes();
    static native int version();
    static native int state(Thread thread);
    static native int depthOfWork(Thread thread);
    static native Object local(Thread thread, int depth, int slot);
    static native int ownedMonitors(Thread thread);
    static native Object contendedMonitor(Thread thread);
    static native int waitOnRawMonitor();
    static native int enable(Thread thread, int event);
    static native int suspend(Thread thread);
    static native int resume(Thread thread);
    static native int watchFrame(Thread thread, int depth);
    static native int clearWatches(Thread thread);
    static native int setAllSuspended(boolean suspends, Thread except);
    static native int readCpuTime(Thread thread);

    static final Object SHARED = new Object();
    static volatile boolean isDone;
    static long total;

    static void marked() {}

    /** Escape analysis can remove the array and its lock. */
    static int work(Runnable pause) {
        int[] own = {7};
        synchronized (own) {
            pause.run();
        }
        marked();
        return own[0];
    }

    static Thread startParked(Virtual.Stepper stepper) throws Exception {
        Thread thread = stepper.start(() -> {
            LockSupport.park();
            marked();
        });
        stepper.step();
        return thread;
    }

    static void finish(Virtual.Stepper stepper, Thread thread) throws Exception {
        LockSupport.unpark(thread);
        stepper.stepElsewhere();
        Check.equal(TERMINATED, state(thread));
    }

    static void statesAndErrors() throws Exception {
        Check.equal(0, state(Thread.ofVirtual().unstarted(() -> {})));
        var stepper = new Virtual.Stepper();
        Thread one = startParked(stepper);
        Thread other = startParked(stepper);
        Check.equal(PARKED, state(one));
        Check.equal(UNSUPPORTED, readCpuTime(one));
        Check.equal(NOT_SUSPENDED, watchFrame(one, 1));
        Check.equal(0, setAllSuspended(true, other));
        Check.equal(PARKED | SUSPENDED, state(one));
        Check.equal(PARKED, state(other));
        Check.equal(ALREADY_SUSPENDED, suspend(one));
        Check.equal(0, setAllSuspended(false, one));
        Check.equal(0, resume(one));
        Check.equal(NOT_SUSPENDED, resume(other));

        Check.equal(0, enable(one, METHOD_ENTRY));
        finish(stepper, other);
        Check.equal(0, count(METHOD_ENTRY));
        finish(stepper, one);
        marked();
        Check.equal(1, count(METHOD_ENTRY));
        Check.equal(NOT_ALIVE, suspend(one));
        Check.equal(2, count(START));
        Check.equal(2, count(END));
    }

    static void suspendedCarrierLetsItsThreadRun() throws Exception {
        var stepper = new Virtual.Stepper();
        var stage = new AtomicInteger();
        stepper.start(() -> {
            for (stage.set(1); !stage.compareAndSet(2, 3); ) Thread.onSpinWait();
        });
        Thread carrier = Thread.ofPlatform().start(() -> {
            try {
                stepper.step();
                stage.set(4);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        while (stage.get() != 1) Thread.yield();
        Check.equal(0, suspend(carrier));
        stage.set(2);
        while (stage.get() == 2) Thread.yield();
        Thread.sleep(50);
        Check.equal(3, stage.get());
        Check.equal(0, resume(carrier));
        carrier.join();
        Check.equal(4, stage.get());
    }

    static void contend() {
        Thread.yield();
        synchronized (SHARED) {
            long before = total;
            Thread.yield();
            total = before + 1;
        }
    }

    /** Looks at threads wherever they happen to be: running, yielding, blocked or on their way to a carrier. */
    static void busyThreadsCanBeExamined() throws Exception {
        var rounds = new AtomicInteger();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            threads.add(Thread.startVirtualThread(() -> {
                for (; !isDone; rounds.incrementAndGet()) Check.equal(7, work(VirtualThreadAgent::contend));
            }));
        }
        int watches = 0;
        for (int turn = 0; turn < 400; turn++) {
            for (int goal = rounds.get() + (turn % 40 == 0 ? 3000 : 5); rounds.get() < goal; ) Thread.yield();
            Thread thread = threads.get(turn % threads.size());
            Check.equal(0, suspend(thread));
            int depth = depthOfWork(thread);
            if (depth > 1 && local(thread, depth, 1) instanceof int[] own) {
                Check.equal(7, own[0]);
                if (turn % 50 == 0) System.gc();
                Check.that(local(thread, depth, 1) == own, "the array keeps its identity");
                Check.that(ownedMonitors(thread) >= 1, "it has locked the array");
                int error = watchFrame(thread, depth);
                Check.that(error == 0 || error == DUPLICATE, "the frame can be watched");
                if (error == 0 && turn % 3 == 0 && version() >= 25) {
                    Check.equal(0, clearWatches(thread));
                } else if (error == 0) {
                    watches++;
                }
            }
            Check.equal(0, resume(thread));
        }
        isDone = true;
        for (Thread thread : threads) thread.join();
        Check.equal(rounds.get(), total);
        Check.that(watches > 0, "some frames were found");
        Check.equal(watches, count(FRAME_POP));
    }

    static void waitsAreReported() throws Exception {
        Object lock = new Object();
        var waiter = new AtomicReference<Thread>();
        Future<Boolean> staysInterrupted = Virtual.start(() -> {
            Check.equal(0, enable(Thread.currentThread(), WAITED) | enable(Thread.currentThread(), METHOD_ENTRY));
            Thread.yield();
            synchronized (lock) {
                lock.wait(1);
                waiter.set(Thread.currentThread());
                lock.wait();
            }
            Thread.currentThread().interrupt();
            Check.equal(INTERRUPT, waitOnRawMonitor());
            return Thread.interrupted();
        });
        while (waiter.get() == null) Thread.yield();
        Virtual.await(waiter.get(), Thread.State.WAITING);
        synchronized (lock) {
            Check.same(version() >= 25 ? null : lock, contendedMonitor(waiter.get()));
            lock.notify();
        }
        Check.that(!staysInterrupted.get(), "the wait has taken the interrupt");
        waiter.get().join();
        Check.equal(2, count(WAITED));
    }

    /** Runs this class in another JVM, and returns what that prints. */
    static String runWith(String role, String... options) throws Exception {
        var command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "VirtualThreadAgent", role));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        Check.that(process.waitFor() == 0, "it succeeded, and printed " + output);
        return output;
    }

    static void attachedAgentsAreWarnedOf() throws Exception {
        String warning = "agent has been loaded dynamically";
        String allowsSelf = "-Djdk.attach.allowAttachSelf=true";
        Check.equal(2, runWith("attach", allowsSelf).split(warning).length);
        Check.that(!runWith("attach", allowsSelf, "-XX:+EnableDynamicAgentLoading").contains(warning), "it is silent");
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            runWith("agent", "-agentpath:" + LIBRARY, "--add-opens=java.base/java.lang=ALL-UNNAMED",
                    "-Djdk.virtualThreadScheduler.parallelism=3");
            attachedAgentsAreWarnedOf();
        } else if (arguments[0].equals("attach")) {
            VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
            self.loadAgentPath(LIBRARY);
            self.loadAgentPath(LIBRARY);
        } else {
            Check.equal(Runtime.version().feature(), version());
            for (int event : new int[] {START, END, FRAME_POP}) Check.equal(0, enable(null, event));
            statesAndErrors();
            suspendedCarrierLetsItsThreadRun();
            waitsAreReported();
            busyThreadsCanBeExamined();
            Check.equal(count(START), count(END));
            Check.equal(0, mistakes());
        }
    }
}
