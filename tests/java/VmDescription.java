// Flags: -Xmx64m -XX:HeapDumpPath=dumps -XX:+UseEpsilonGC -XX:-PrintWarnings
// Flags: --add-exports=java.management/sun.management=ALL-UNNAMED
// Flags: --add-exports=java.management/sun.management.counter=ALL-UNNAMED
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import sun.management.HotspotClassLoadingMBean;
import sun.management.HotspotCompilationMBean;
import sun.management.HotspotRuntimeMBean;
import sun.management.ManagementFactoryHelper;
import sun.management.counter.Counter;

/** What launchers, object sizers and monitoring libraries ask about the VM. */
public class VmDescription {
    static final HotSpotDiagnosticMXBean OPTIONS = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);

    static class Lazy {
        static final long TIME = System.nanoTime();
    }

    static void properties() {
        Runtime.Version version = Runtime.Version.parse(System.getProperty("java.vm.version"));
        Check.that(version.equalsIgnoreOptional(Runtime.version()), "the VM has the JDK's version");
        Check.that(version.optional().orElseThrow().startsWith("moka-"), "and its own");
        Check.that(System.getProperty("java.vm.name").startsWith("Moka 64-Bit Server VM"), "the name");
        Check.same("32-bit", System.getProperty("java.vm.compressedOopsMode"));
    }

    static void option(String name, String value, VMOption.Origin origin) {
        Check.same(value, OPTIONS.getVMOption(name).getValue());
        Check.same(origin, OPTIONS.getVMOption(name).getOrigin());
    }

    static void options() {
        option("UseCompactObjectHeaders", "true", VMOption.Origin.DEFAULT);
        option("UseEpsilonGC", "false", VMOption.Origin.DEFAULT);
        option("UseSerialGC", "true", VMOption.Origin.ERGONOMIC);
        option("HeapDumpPath", "dumps", VMOption.Origin.VM_CREATION);
        OPTIONS.setVMOption("HeapDumpPath", "elsewhere");
        option("HeapDumpPath", "elsewhere", VMOption.Origin.MANAGEMENT);
        OPTIONS.setVMOption("MaxHeapFreeRatio", "80");
        option("MaxHeapFreeRatio", "80", VMOption.Origin.MANAGEMENT);
        Check.thrown(IllegalArgumentException.class, () -> OPTIONS.setVMOption("MaxHeapFreeRatio", "-1"));
        Check.thrown(IllegalArgumentException.class, () -> OPTIONS.setVMOption("MaxHeapSize", "1"));
        Check.that(OPTIONS.getDiagnosticOptions().stream().anyMatch(it -> it.getName().equals("PrintConcurrentLocks")),
                "the manageable flags are listed");

        OPTIONS.setVMOption("ShowCodeDetailsInExceptionMessages", "false");
        try {
            System.getProperty("missing").length();
            throw new AssertionError();
        } catch (NullPointerException e) {
            Check.that(e.getMessage() == null, "a change takes effect");
        }
    }

    static void safepoints() {
        HotspotRuntimeMBean runtime = ManagementFactoryHelper.getHotspotRuntimeMBean();
        Counter counter = runtime.getInternalRuntimeCounters().stream()
                .filter(it -> it.getName().equals("sun.rt.safepoints")).findAny().orElseThrow();
        long before = runtime.getSafepointCount();
        System.gc();
        Check.that(runtime.getSafepointCount() > before, "a collection is a safepoint");
        Check.that((Long) counter.getValue() > before, "a counter is live");
        Check.that(runtime.getSafepointSyncTime() >= 0, "stopping is timed");
        Check.that(runtime.getSafepointSyncTime() <= runtime.getTotalSafepointTime(), "and is part of the pause");
    }

    static void classes() {
        HotspotClassLoadingMBean classes = ManagementFactoryHelper.getHotspotClassLoadingMBean();
        long before = classes.getInitializedClassCount();
        Check.that(Lazy.TIME != 0 && classes.getInitializedClassCount() > before, "an initialisation is counted");
        Check.that(classes.getMethodDataSize() > 0, "there is bytecode");
        Check.that(classes.getLoadedClassSize() > classes.getMethodDataSize(), "classes hold their bytecode");
        Check.that(classes.getClassLoadingTime() > 0 && classes.getClassInitializationTime() > 0, "both take time");
    }

    static void compilers() throws InterruptedException {
        HotspotCompilationMBean compilers = ManagementFactoryHelper.getHotspotCompilationMBean();
        if (ManagementFactory.getCompilationMXBean() == null) {
            Check.equal(0, compilers.getTotalCompileCount() + compilers.getCompilerThreadCount());
            return;
        }
        while (compilers.getTotalCompileCount() < 2) Thread.sleep(1);
        Check.that(compilers.getCompilerThreadCount() > 0 && compilers.getCompiledMethodCodeSize() > 0, "there is code");
        Check.that(compilers.getLastCompile().getName().contains(" "), "the last method has a class and a name");
        // With a cache, all the code may have come from there.
        if (ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("-XX:AOTCache=")) return;
        Check.that(ManagementFactoryHelper.getHotspotThreadMBean().getInternalThreadCpuTimes().entrySet().stream()
                .anyMatch(it -> it.getKey().endsWith("compiler") && it.getValue() > 0), "a compiler has used the CPU");
    }

    public static void main(String[] args) throws Exception {
        properties();
        options();
        safepoints();
        classes();
        compilers();
    }
}
