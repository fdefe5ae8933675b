import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;

/** JVMTI for tests that are written in Java. Most natives return JVMTI's error code. See native/jvmti_wrappers.cpp. */
public final class Jvmti {
    static final int THREAD_END = 53, CLASS_LOAD = 55, STEP = 60, FRAME_POP = 61, BREAKPOINT = 62, METHOD_EXIT = 66;
    static final int WAITED = 74, CONTENDED = 75;

    interface Listener {
        /** Returns a note, or null for none. The number is the event's location, result or flag. */
        String hear(int event, String method, long number);
    }

    private static final List<String> notes = Collections.synchronizedList(new ArrayList<>());
    private static volatile Listener listener;

    private Jvmti() {}

    static native int entriesDuringInit();
    static native int setMode(int mode, int event, Thread thread);
    static native int setBreakpoint(Method method, int bci);
    static native int clearBreakpoint(Method method, int bci);
    static native int watchCaller();
    static native int suspend(Thread thread);
    static native int resume(Thread thread);
    static native int runAgentThread(Thread thread, long monitor);
    static native int redefine(Class<?> type, byte[] file);
    static native <T> T[] reachableInstances(Class<T> type);
    static native int followFromFreedObject();
    static native int listLoaderClasses(Object loader);
    /** Meanwhile, each allocation of that many bytes fails. */
    static native int getNames(Method method, int failingBytes);
    static native int setVerbose(int flag, boolean isOn);
    static native long createMonitor();
    static native int destroyMonitor(long monitor);
    static native int enter(long monitor);
    static native int exit(long monitor);
    static native int await(long monitor, long millis);
    static native int notifyOne(long monitor);
    static native int notifyEach(long monitor);
    /** Sets that many of the prefixes "first_" and "second_". */
    static native int setPrefixCount(int count);
    /** Binds the class's method `int registered()` to a function that returns 42. */
    static native int registerAnswer(Class<?> type);

    private static void dispatch(int event, String method, long number) {
        String note = listener.hear(event, method, number);
        if (note != null) notes.add(note);
    }

    /** Runs the action with the events enabled on all threads, and returns the listener's notes. */
    static List<String> notesOf(Check.Action action, Listener given, int... events) throws Throwable {
        listener = given;
        notes.clear();
        for (int event : events) Check.equal(0, setMode(1, event, null));
        action.run();
        for (int event : events) Check.equal(0, setMode(0, event, null));
        return List.copyOf(notes);
    }

    /** The threads that it starts do not keep a failed test alive. */
    static Thread start(Check.Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** CTest's time limit ends a wait that would never end. */
    static void waitUntil(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) Thread.sleep(1);
    }
}
