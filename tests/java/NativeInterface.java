import java.io.IOException;
import java.util.List;

/** JNI, from a library of our own (native/jni_probe.cpp). */
public class NativeInterface {
    short narrow = -300;
    static double wide;
    static int described;

    static native String relay(boolean z, byte b, char c, short s, int i, long j, Object l, float f, double d1,
            double d2, double d3, double d4, double d5, double d6, double d7, double d8, float last);
    static native byte overloaded(int value);
    static native float overloaded(float[] array);
    static native int registered(int value);
    synchronized native void doubleFields();
    static native void increment(int[] array);
    static native String twice(String text);
    static native Object churn(Object object);
    static native void fail() throws IOException;
    static native void runAttached(Runnable task, boolean isDaemon);
    static native void missing();

    static String describe(boolean z, byte b, char c, short s, int i, long j, Object l, float f, double d1, double d2,
            double d3, double d4, double d5, double d6, double d7, double d8, float last) {
        if (described++ % 100 == 0) System.gc();
        return List.of(z, b, (int) c, s, i, j, l, f, d1, d2, d3, d4, d5, d6, d7, d8, last).toString();
    }

    static void calls() {
        Check.same("[true, -2, 65535, -4, -5, 1099511627776, x, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.5]",
                relay(true, (byte) -2, '\uffff', (short) -4, -5, 1L << 40, "x", 0.5f, 1, 2, 3, 4, 5, 6, 7, 8, 9.5f));
        Check.equal(-1, overloaded(0x1ff));
        Check.equal(2.5, overloaded(new float[] {1, 2.5f}));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> overloaded(new float[1]));
        Check.equal(-7, registered(7));

        NativeInterface holder = new NativeInterface();
        wide = 1.25;
        holder.doubleFields();
        Check.that(!Thread.holdsLock(holder), "the lock is free again");
        Check.equal(-600, holder.narrow);
        Check.equal(2.5, wide);

        int[] counts = {1, 10};
        increment(counts);
        Check.same(new int[] {2, 11}, counts);
        Check.same("a\0é\uD83D\uDE00a\0é\uD83D\uDE00", twice("a\0é\uD83D\uDE00"));

        Check.same("from C", Check.thrown(IOException.class, NativeInterface::fail).getMessage());
        Check.same("'void NativeInterface.missing()'",
                Check.thrown(UnsatisfiedLinkError.class, NativeInterface::missing).getMessage());
    }

    public static void main(String[] args) {
        System.loadLibrary("jniprobe");
        for (int call = 0; call < 400; call++) calls();  // A hot native method gets other entries.
        Object object = new Object();
        Check.that(churn(object) == object, "a reference survives its frame");

        Thread[] attached = new Thread[1];
        runAttached(() -> attached[0] = Thread.currentThread(), false);
        Check.same("attached", attached[0].getName());
        Check.that(!attached[0].isAlive(), "detaching ends the thread");
        Check.that(!attached[0].isDaemon(), "a thread is no daemon unless it asks");
        runAttached(() -> attached[0] = new Thread(), true);
        Check.that(attached[0].isDaemon(), "a daemon's threads are daemons");
    }
}
