// Flags: --add-opens java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;

/** The JDK's internal LiveStackFrame shows the locals and locks of running frames, and the locals of frozen ones. */
public class LiveFrames {
    static final Object MARK = new Object();
    static Object sink;

    static Object call(String type, String name, Object receiver, Object... arguments) throws Exception {
        for (Method method : Class.forName(type).getDeclaredMethods()) {
            if (!method.getName().equals(name) || method.getParameterCount() != arguments.length) continue;
            method.setAccessible(true);
            return method.invoke(receiver, arguments);
        }
        throw new NoSuchMethodException(name);
    }

    static Object frameOf(String method, Object walker) {
        return ((StackWalker) walker).walk(frames -> {
            System.gc();
            return frames.filter(frame -> frame.getMethodName().equals(method)).findFirst().orElseThrow();
        });
    }

    static void checkLocals(Object frame, Object object, int number) throws Exception {
        var locals = (Object[]) call("java.lang.LiveStackFrame", "getLocals", frame);
        Check.that(locals[0] == object, "the first local is " + locals[0]);
        Check.equal(number, (int) (long) call("java.lang.LiveStackFrame$PrimitiveSlot", "longValue", locals[1]));
    }

    static void running(Object object, int number) throws Exception {
        synchronized (MARK) {
            Object frame = frameOf("running", call("java.lang.LiveStackFrame", "getStackWalker", null));
            checkLocals(frame, object, number);
            Check.same(new Object[] {MARK}, call("java.lang.LiveStackFrame", "getMonitors", frame));
        }
    }

    // Parks beneath enough frames that the walk reaches this one only after the collection.
    static void frozen(Object object, int number) {
        parkBeneath(100);
        sink = new Object[] {object, number};
    }

    static void parkBeneath(int frames) {
        if (frames == 0) {
            LockSupport.park();
        } else {
            parkBeneath(frames - 1);
        }
    }

    public static void main(String[] args) throws Exception {
        Object object = new int[1];
        running(object, -7);

        Object young = new int[2];
        var stepper = new Virtual.Stepper();
        Thread thread = stepper.start(() -> frozen(young, 42));
        stepper.step();
        Field continuation = thread.getClass().getDeclaredField("cont");
        continuation.setAccessible(true);
        Method walkerOf = Class.forName("java.lang.LiveStackFrame").getMethod("getStackWalker", continuation.getType());
        walkerOf.setAccessible(true);
        checkLocals(frameOf("frozen", walkerOf.invoke(null, continuation.get(thread))), young, 42);
    }
}
