// Flags: -Xmx64m
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.ThreadInfo;

/** The platform's management beans report what the program has just done. */
public class ManagementBeans {
    static Object kept;

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    public static void main(String[] args) throws Exception {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId();
        long before = threads.getThreadAllocatedBytes(id);
        kept = new byte[1 << 20];
        Check.equal(1, (threads.getThreadAllocatedBytes(id) - before) >> 20);
        Check.that(threads.getThreadCpuTime(id) > 0, "the main thread has used the processor");

        ThreadInfo info = threads.getThreadInfo(id, Integer.MAX_VALUE);
        Check.same(Thread.State.RUNNABLE, info.getThreadState());
        Check.same("main", info.getStackTrace()[info.getStackTrace().length - 1].getMethodName());

        long started = threads.getTotalStartedThreadCount();
        Thread brief = new Thread(() -> {});
        brief.start();
        brief.join();
        Check.equal(started + 1, threads.getTotalStartedThreadCount());
        Check.same(null, threads.getThreadInfo(brief.getId()));

        long collections = collections();
        System.gc();
        Check.that(collections() > collections, "a collection is counted");
        Check.that(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >= 1 << 20, "the array is counted");
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            Check.that(pool.getUsage().getUsed() >= 0 && pool.getMemoryManagerNames().length > 0, pool.getName());
        }

        Check.that(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx64m"), "-Xmx is an argument");
        HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Check.same("67108864", options.getVMOption("MaxHeapSize").getValue());
        Check.thrown(IllegalArgumentException.class, () -> options.getVMOption("NoSuchFlag"));
    }
}
