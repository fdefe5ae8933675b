import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Draws the flags for one run of a batch. The same batch and level always get the same ones. */
final class VmFlags {
    private static final List<String> CALLEES =
            List.of("read", "bump", "link", "scramble", "recurse", "sum", "keepIf", "readThenThrow", "spread",
                    "leakNext", "leakTwin");
    private static final List<String> NEVER_INLINED =
            List.of("Program*::run", "Support::late", "Support::digest", "Support::mixThrown", "Library::crypt",
                    "Program*::first", "Program*::second", "Race::look", "Race::seeHalves");
    private static final String[] PASSES = {"simplify", "thread-jumps", "forward-loads", "number-values", "hoist",
        "predicate", "polls", "strips", "select", "share-traps", "addresses", "unswitch", "carry-fields",
        "merge-locks"};
    // Parts of the library that call intrinsics from too deep down to be inlined into a program. They must be compiled
    // themselves for those intrinsics to be tested.
    private static final String[] LIBRARY_PARTS = {"java.lang.String*::*", "java.math.*::*", "com.sun.crypto.*::*",
        "java.util.zip.*::*", "java.util.Arrays::*", "java.nio.*::*", "sun.nio.cs.*::*",
        "java.lang.invoke.VarHandle*::*", "sun.security.provider.*::*"};

    private final Options options;
    private final SplittableRandom random;
    private final List<String> flags = new ArrayList<>();

    private VmFlags(Options options, long batch, int level) {
        this.options = options;
        random = new SplittableRandom(batch * 5 + level);
    }

    /** The level to run for an item of --levels. "baseline" alternates between 1 and 2 from batch to batch. */
    static int levelFor(String asked, long batch) {
        return asked.equals(Options.BASELINE) ? 1 + (int) (batch & 1) : Integer.parseInt(asked);
    }

    static List<String> draw(Options options, long batch, int level) {
        VmFlags drawn = new VmFlags(options, batch, level);
        drawn.addPolicy(level);
        drawn.addCompilerSwitches();
        drawn.addHeap();
        drawn.addStress();
        if (options.usesVirtualThreads) drawn.addVirtualThreads();
        if (options.usesAgent) drawn.flags.add("-javaagent:" + Runner.LIBRARY);
        drawn.flags.addAll(options.vmFlags);
        return drawn.flags;
    }

    private void add(String spaced) { flags.addAll(List.of(spaced.split(" "))); }
    private String oneOf(String... choices) { return choices[random.nextInt(choices.length)]; }
    private void command(String verb, String pattern) { add("-XX:CompileCommand=" + verb + "," + pattern); }

    /** With this probability, adds one of the choices. */
    private void sometimes(int percent, String... choices) {
        if (random.nextInt(100) < percent) add(oneOf(choices));
    }

    private void addPolicy(int level) {
        add("-Xbatch -XX:+AbortOnBailout -XX:-OmitStackTraceInFastThrow -XX:CompileCommand=quiet");
        add("-XX:TieredStopAtLevel=" + level);
        // With a scale of 0.05, level 3 has run a whole round before level 4 starts. The profile is then complete, so
        // level 4 seldom has to compile a method twice.
        add("-XX:CompileThresholdScaling=" + (level == 4 ? "0.05" : oneOf("0.01", "0.02", "0.05")));
        sometimes(level == 4 ? 25 : 100, "-XX:+VerifyIR");
        for (String method : NEVER_INLINED) command("dontinline", method);
        // Compile only the programs and one part of the library, since LLVM would spend longer on the whole library
        // than on the programs. Library code that they inline is compiled all the same.
        if (level == 4 || random.nextBoolean()) {
            for (String part : List.of("Program*::*", "Support*::*", "Batch::*", "Race::*", oneOf(LIBRARY_PARTS))) {
                command("compileonly", part);
            }
            if (level < 4) sometimes(40, "-Xcomp", "-XX:-TieredCompilation");
        }
    }

    private void addCompilerSwitches() {
        add("-XX:UseAVX=" + oneOf("0", "1", "2", "3", "3"));
        sometimes(30, "-XX:MaxInlineSize=0", "-XX:MaxInlineSize=100", "-XX:FreqInlineSize=40", "-XX:MaxInlineLevel=2");
        if (random.nextBoolean()) CALLEES.forEach(callee -> command("dontinline", "Support::" + callee));
        if (random.nextBoolean()) command(oneOf("inline", "dontinline"), "Program*::m*");
        sometimes(20, "-XX:DisablePasses=" + oneOf(PASSES));
        sometimes(5, "-XX:-UseOnStackReplacement");
        add(oneOf("-XX:+UseBiasedLocking", "-XX:-UseBiasedLocking"));
        sometimes(options.countsFates ? 0 : 20, "-XX:-DoEscapeAnalysis", "-XX:-EliminateAllocations",
                "-XX:-EliminateLocks", "-XX:-PartialEscapeAnalysis", "-XX:-UseStackAllocation");
    }

    private void addHeap() {
        boolean hasCollector = options.vmFlags.stream().anyMatch(flag -> flag.matches("-XX:\\+Use\\w+GC"));
        sometimes(hasCollector ? 0 : 50, "-XX:+UseParallelGC -XX:ParallelGCThreads=2", "-XX:+UseMarkSweepGC",
                "-XX:+UseConcurrentGC", "-XX:+UseConcurrentGC -XX:+StressConcurrentGC");
        // These give references of 32 bits without a shift, of 32 bits with one, and of 64 bits.
        add(oneOf("-Xmx256m", "-Xmx8g", "-XX:-UseCompressedOops"));
        sometimes(50, "-Xmn1m", "-Xmn2m -XX:MaxTenuringThreshold=0", "-XX:TLABSize=2k -XX:-ResizeTLAB", "-XX:-UseTLAB");
        sometimes(40, "-XX:-CompactFields", "-XX:FieldsAllocationStyle=0", "-XX:FieldsAllocationStyle=2");
    }

    private void addStress() {
        sometimes(30, "-XX:StressGC=50000", "-XX:StressGC=100000", "-XX:StressGC=1000000 -XX:+VerifyHeap");
        sometimes(30, "-XX:StressDeopt=53", "-XX:StressDeopt=211", "-XX:StressDeopt=1009");
        if (options.stresses) add("-XX:StressGC=100000 -XX:StressDeopt=1000 -XX:+VerifyHeap -XX:+VerifyIR");
    }

    /** A program that is pinned to one carrier needs a second, for the thread that it waits for. */
    private void addVirtualThreads() {
        add("-D" + Yielder.PROPERTY + "=true -Djdk.virtualThreadScheduler.parallelism=2");
        command("dontinline", "Yielder::leaveCarrier");
    }
}
