// Flags: -Xmx64m -Xmn4m
import java.util.concurrent.atomic.AtomicInteger;

/** Java stays right beside native code with awkward habits (native/jni_habits.cpp). */
public class NativeHabits {
    static double smallestNormal = Double.MIN_NORMAL, one = 1, three = 3;

    /** These two return whether the native code still had its own floating-point mode afterwards. */
    static native boolean runInOddFloatMode(Runnable task);
    static native boolean runAttachedInOddFloatMode(Runnable task);
    static native void leaveOddFloatMode(int choice);
    /** Runs the task on an attached thread, and again in the destructor of one of its keys. */
    static native void runUntilKeyDestructor(Runnable task);
    /** Returns how many of the references still lead to the object after `meanwhile` has run. */
    static native int holdLocalReferences(Object object, int count, Runnable meanwhile);
    static native void storeAfterAllocatingInCriticalRegion(int[] array, int value);
    static native String copyThroughUtf(String text);

    static void checkArithmetic() {
        Check.equal(0x0008000000000000L, Double.doubleToRawLongBits(smallestNormal / 2));
        Check.equal(0x3fd5555555555555L, Double.doubleToRawLongBits(one / three));
        Check.equal(0x3fb999999999999aL, Double.doubleToRawLongBits(one / (three + 7)));
        Check.equal(Double.POSITIVE_INFINITY, one / (three - 3));
    }

    /** A compiler folds this, on a thread that may have been started from a callback. */
    static double third() {
        double divisor = 3;
        return 1 / divisor;
    }

    static void checkArithmeticEverywhere() {
        checkArithmetic();
        for (int i = 0; i < 50_000; i++) Check.equal(0x3fd5555555555555L, Double.doubleToRawLongBits(third()));
        AtomicInteger passed = new AtomicInteger();
        Thread thread = new Thread(() -> {
            checkArithmetic();
            passed.incrementAndGet();
        });
        thread.start();
        while (thread.isAlive()) Thread.yield();
        Check.equal(1, passed.get());
    }

    static void floatMode() {
        Check.that(runInOddFloatMode(NativeHabits::checkArithmeticEverywhere), "the caller keeps its mode");
        Check.that(runAttachedInOddFloatMode(NativeHabits::checkArithmeticEverywhere), "an attached thread passes");
        for (int call = 0; call < 1000; call++) {
            leaveOddFloatMode(call);
            checkArithmetic();
        }
    }

    static int depthOfTrace(int calls) {
        if (calls > 0) return depthOfTrace(calls - 1);
        System.gc();
        return new Throwable().getStackTrace().length;
    }

    static void keyDestructors() {
        AtomicInteger passed = new AtomicInteger();
        for (int i = 0; i < 10; i++) {
            runUntilKeyDestructor(() -> passed.addAndGet(depthOfTrace(20) == 22 ? 1 : 0));
        }
        Check.equal(20, passed.get());
    }

    public static void main(String[] args) {
        System.loadLibrary("jniprobe");
        floatMode();
        keyDestructors();
        Check.equal(2_200_000, holdLocalReferences(new Object(), 2_200_000, System::gc));
        int[] array = new int[1];
        storeAfterAllocatingInCriticalRegion(array, 42);
        Check.equal(42, array[0]);
        for (String text : new String[] {"", "a\0é".repeat(5000), "\u20ac\uD83D\uDE00".repeat(5000)}) {
            Check.same(text, copyThroughUtf(text));
        }
    }
}
