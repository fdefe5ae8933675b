import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.List;

/** Single JVMTI functions and events, and their errors. It runs under native/scarce_malloc.cpp. */
public final class AgentCalls {
    static final int INVALID_OBJECT = 20, ILLEGAL_ARGUMENT = 103, NOT_AVAILABLE = 98, OUT_OF_MEMORY = 110;
    static final int VERBOSE_GC = 1, VERBOSE_CLASS = 2, VERBOSE_JNI = 4;

    static final class LoadedLate {
        static void askedForAtLoad() {}
    }

    static void agentThreadIsHidden() throws InterruptedException {
        int before = ManagementFactory.getThreadMXBean().getThreadCount();
        long monitor = Jvmti.createMonitor();
        Thread thread = new Thread();
        Jvmti.enter(monitor);
        Check.equal(0, Jvmti.runAgentThread(thread, monitor));
        Check.that(thread.isAlive() && !Thread.getAllStackTraces().containsKey(thread), "it runs unseen");
        Check.equal(before, ManagementFactory.getThreadMXBean().getThreadCount());
        Jvmti.exit(monitor);
        thread.join();
        Check.equal(before, ManagementFactory.getThreadMXBean().getThreadCount());
    }

    public static void main(String[] arguments) throws Throwable {
        agentThreadIsHidden();
        Check.that(Jvmti.entriesDuringInit() > 0, "the Java code that VMInit runs has events");

        Method main = AgentCalls.class.getMethod("main", String[].class);
        Check.equal(0, Jvmti.getNames(main, 0));
        Check.equal(OUT_OF_MEMORY, Jvmti.getNames(main, "main".length() + 1));
        Check.equal(OUT_OF_MEMORY, Jvmti.getNames(main, "([Ljava/lang/String;)V".length() + 1));

        // The first use of any id lists all loaded classes, so this must come after one.
        Check.Action load = () -> Class.forName("AgentCalls$LoadedLate");
        Check.same(List.of("askedForAtLoad"), Jvmti.notesOf(load, (event, method, number) -> method, Jvmti.CLASS_LOAD));

        Check.equal(ILLEGAL_ARGUMENT, Jvmti.setMode(2, Jvmti.THREAD_END, null));
        Check.equal(INVALID_OBJECT, Jvmti.followFromFreedObject());
        Check.equal(0, Jvmti.listLoaderClasses(AgentCalls.class.getClassLoader()));
        Check.equal(INVALID_OBJECT, Jvmti.listLoaderClasses("no loader"));

        for (boolean isOn : new boolean[] {true, false}) {
            Check.equal(0, Jvmti.setVerbose(VERBOSE_GC, isOn));
            Check.same(isOn, ManagementFactory.getMemoryMXBean().isVerbose());
            Check.equal(0, Jvmti.setVerbose(VERBOSE_CLASS, isOn));
            Check.same(isOn, ManagementFactory.getClassLoadingMXBean().isVerbose());
        }
        Check.equal(NOT_AVAILABLE, Jvmti.setVerbose(VERBOSE_JNI, true));
        Check.equal(ILLEGAL_ARGUMENT, Jvmti.setVerbose(3, true));
    }
}
