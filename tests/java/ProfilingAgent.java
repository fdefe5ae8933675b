// Flags: -Xmx32m
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** What a native profiler gets from the VM. Its natives are in native/profiling_agent.cpp. */
public class ProfilingAgent {
    static final int METHOD_LOAD = 68, METHOD_UNLOAD = 69, STUB = 70, EXHAUSTED = 80, SAMPLED_ALLOCATION = 86;
    static final int ILLEGAL_ARGUMENT = 103;
    static final boolean COMPILES = ManagementFactory.getCompilationMXBean() != null;
    static final String WORKLOAD = "LWorkload;";

    static volatile boolean isSampling;

    static native int enable(int event, boolean isOn);
    static native int replay(int event);
    static native int setSamplingInterval(int bytes);
    static native String takeNotes();
    static native void startSampling(int count);
    static native boolean hasAllSamples();
    static native String stopSampling();

    static List<String> notes() {
        return List.of(takeNotes().split("\n"));
    }

    /** Collects, deoptimises and unloads from another thread, so also while the sampled one is stopped. */
    static void disturb() {
        try {
            while (isSampling) {
                Thread.sleep(40);
                Workload.replacePlugin();
            }
        } catch (ReflectiveOperationException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static String[] sample(int count) throws InterruptedException {
        Thread disturber = new Thread(ProfilingAgent::disturb);
        isSampling = true;
        disturber.start();
        startSampling(count);
        for (int i = 0; !hasAllSamples(); i++) Workload.round(i);
        isSampling = false;
        disturber.join();
        return stopSampling().split("\n");
    }

    static String nameOf(String frame) {
        return frame.substring(0, frame.indexOf('@'));
    }

    /** Whether each method of the workload has a caller that does call it. */
    static boolean isPossible(String[] frames) {
        for (int i = 0; i + 1 < frames.length; i++) {
            if (!frames[i].startsWith(WORKLOAD)) continue;
            Set<String> callers = Workload.CALLERS.get(nameOf(frames[i]).substring(WORKLOAD.length()));
            if (callers != null && !callers.contains(nameOf(frames[i + 1]).replace(WORKLOAD, ""))) return false;
        }
        return true;
    }

    /** Returns how many samples were in scramble(), which optimised code has inlined. */
    static int checkSamples() throws InterruptedException {
        String[] samples = sample(6000);
        int lost = 0;
        int inScramble = 0;
        for (String sample : samples) {
            if (!sample.contains("@")) {
                Check.that(Set.of("-3", "-5", "-9", "-10").contains(sample), "a reason: " + sample);
                lost++;
                continue;
            }
            String[] frames = sample.split(" ");
            Check.that(frames.length == 48 || frames[frames.length - 1].startsWith("LProfilingAgent;main@"), sample);
            Check.that(isPossible(frames), sample);
            if (frames[0].startsWith("LProfilingAgent;hasAllSamples@")) Check.that(frames[0].endsWith("@-3"), sample);
            if (frames[0].startsWith(WORKLOAD + "scramble@")) inScramble++;
        }
        Check.that(lost < samples.length / 20, lost + " samples are lost");
        return inScramble;
    }

    static void checkCodeEventsAndSamples() throws Exception {
        for (int event : new int[] {METHOD_LOAD, METHOD_UNLOAD, STUB}) Check.equal(0, enable(event, true));
        Check.that(checkSamples() > 0, "some samples are in scramble");
        Check.that(checkSamples() > 0, "some samples are in scramble once it is compiled");

        List<String> seen = new ArrayList<>();
        while (COMPILES && !seen.contains("unload LWorkload$Plugin;applyAsInt")) {
            Workload.replacePlugin();
            for (int i = 0; i < 2000; i++) Workload.usePlugin(i);
            seen.addAll(notes());
        }
        Check.same(COMPILES, seen.contains("load LWorkload;crunch"));
        Check.that(seen.stream().noneMatch(line -> line.startsWith("unsound") || line.equals("load unloaded")), "sound");

        takeNotes();
        Check.equal(0, replay(STUB));
        Check.equal(0, replay(METHOD_LOAD));
        seen = notes();
        Check.that(seen.contains("stub interpreter"), "the interpreter is replayed");
        Check.same(COMPILES, seen.stream().anyMatch(line -> line.startsWith("load LWorkload;")));
        Check.equal(ILLEGAL_ARGUMENT, replay(METHOD_UNLOAD));
        for (int event : new int[] {METHOD_LOAD, METHOD_UNLOAD, STUB}) Check.equal(0, enable(event, false));
    }

    /** Makes that many arrays of 1000 bytes, and returns how many were sampled. */
    static int sampledOf(int count) {
        for (int i = 0; i < 3000; i++) Workload.sink = new byte[500]; // Uses up the thread's buffer.
        for (int i = 0; i < count; i++) Workload.sink = new byte[984];
        return Collections.frequency(notes(), "allocation [B 1000");
    }

    static void checkAllocationSamples() {
        Check.equal(ILLEGAL_ARGUMENT, setSamplingInterval(-1));
        Check.equal(0, setSamplingInterval(100_000));
        Check.equal(0, enable(SAMPLED_ALLOCATION, true));
        int sampled = sampledOf(100_000);
        Check.that(sampled > 750 && sampled < 1250, "about 1000: " + sampled); // Eight standard deviations.
        Check.equal(0, setSamplingInterval(0));
        Check.equal(500, sampledOf(500));
        Check.equal(0, enable(SAMPLED_ALLOCATION, false));
        Check.equal(0, sampledOf(500));
    }

    static void checkExhaustion() {
        Check.equal(0, enable(EXHAUSTED, true));
        Check.thrown(OutOfMemoryError.class, () -> Workload.sink = new byte[100 << 20]);
        Check.that(notes().contains("exhausted 3 Java heap space"), "the heap is exhausted");
        Check.thrown(OutOfMemoryError.class, () -> new Thread(null, null, "huge", 1L << 60).start());
        Check.that(notes().stream().anyMatch(line -> line.startsWith("exhausted 5 unable to create")), "threads too");
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("profilingagent");
        checkCodeEventsAndSamples();
        checkAllocationSamples();
        checkExhaustion();
    }
}
