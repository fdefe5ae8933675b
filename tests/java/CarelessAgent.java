import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** What an agent gets for stale ids, weak references, null arguments and bad timing. See native/careless_agent.cpp. */
public class CarelessAgent {
    static final int INVALID_THREAD = 10, INVALID_CLASS = 21, INVALID_METHODID = 23, INVALID_FIELDID = 25;
    static final int NULL_POINTER = 100;

    static native long idOf(Method method);
    static native int askAbout(long id);
    static native Method redefineAndReflectCaller(Class<?> type, byte[] file);
    static native boolean isFreedAfterWeakUse();
    static native int countFreed(int objects, boolean dieOld);
    static native int countThreadsNamed(String name);
    static native int suspendListOf(Thread thread);
    static native int stop(Thread thread, Throwable exception);
    static native int interrupt(Thread thread);
    static native int askAboutField(Class<?> type, Field field);
    static native int addUses(Module module, Class<?> service);
    static native void findIntField(Class<?> type, String name);
    static native void unlock(Object object);
    static native Module moduleOf(Object type);
    static native String newString(int length);
    static native boolean lastJniEntryCanBeHooked(int newer);

    public static class Copied {
        public static void method() {}
    }

    static class Redefined {
        static Method run(byte[] file) {
            Check.same("version 1", "version " + 1);
            return redefineAndReflectCaller(Redefined.class, file);
        }
    }

    static List<Long> idsOfCopies(List<Method> kept) throws Exception {
        List<Long> ids = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            kept.add(new Definer(Copied.class).loadClass(Copied.class.getName()).getMethod("method"));
            ids.add(idOf(kept.get(i)));
        }
        return ids;
    }

    /** The second copies are likely to lie exactly where the first did. */
    static void staleIdsNameNothing() throws Exception {
        List<Long> stale = idsOfCopies(new ArrayList<>());
        System.gc();
        List<Method> kept = new ArrayList<>();
        for (long id : idsOfCopies(kept)) Check.equal(0, askAbout(id));
        for (long id : stale) Check.equal(INVALID_METHODID, askAbout(id));
        Check.equal(100, kept.size());
    }

    static void obsoleteIdsWorkInJni() {
        String file = new String(Definer.bytesOf(Redefined.class), ISO_8859_1).replace("version 1", "version 2");
        Check.same("run", Redefined.run(file.getBytes(ISO_8859_1)).getName());
    }

    static void badArguments() {
        Check.equal(INVALID_THREAD, suspendListOf(null));
        Check.equal(INVALID_THREAD, stop(null, new Error()));
        Check.equal(INVALID_THREAD, interrupt(null));
        Check.thrown(NullPointerException.class, () -> moduleOf(null));
        Check.thrown(IllegalArgumentException.class, () -> moduleOf("no class"));
        Check.thrown(NegativeArraySizeException.class, () -> newString(-1));
    }

    static void mismatchedClasses() throws Exception {
        Field size = ArrayList.class.getDeclaredField("size");
        Check.equal(0, askAboutField(ArrayList.class, size));
        Check.equal(0, askAboutField(new ArrayList<>() {}.getClass(), size));
        Check.equal(INVALID_FIELDID, askAboutField(List.class, size));
        Check.equal(INVALID_CLASS, askAboutField(int.class, size));
        Module base = Object.class.getModule();
        Check.equal(0, addUses(base, Runnable.class));
        Check.equal(INVALID_CLASS, addUses(base, int.class));
        Check.equal(NULL_POINTER, addUses(base, null));
    }

    static void errorsNameTheCause() {
        Check.same("java.lang.String.size I",
                Check.thrown(NoSuchFieldError.class, () -> findIntField(String.class, "size")).getMessage());
        Check.same("current thread is not owner",
                Check.thrown(IllegalMonitorStateException.class, () -> unlock(new Object())).getMessage());
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("carelessagent");
        staleIdsNameNothing();
        obsoleteIdsWorkInJni();
        badArguments();
        mismatchedClasses();
        errorsNameTheCause();
        Check.that(isFreedAfterWeakUse(), "a call keeps no weak argument alive");
        Check.equal(10_000, countFreed(10_000, false));
        Check.equal(10_000, countFreed(10_000, true));
        Check.equal(1, countThreadsNamed("main"));
        Check.equal(0, countThreadsNamed("Service Thread"));
        int release = Runtime.version().feature();
        Check.that(lastJniEntryCanBeHooked(release >= 25 ? 2 : release >= 21 ? 1 : 0), "the JNI table is whole");
    }
}
