import java.nio.ByteBuffer;

/** Each family of JNI functions. The checks are in native/jni_functions.cpp. */
public class JniFunctions {
    static class Base {
        boolean z; byte b; char c; short s; int i; long j; float f; double d;
        static boolean sz; static byte sb; static char sc; static short ss; static int si; static long sj;
        static float sf; static double sd;

        Base(int i) { this.i = i; }

        boolean echo(boolean x) { return x; }
        byte echo(byte x) { return x; }
        char echo(char x) { return x; }
        short echo(short x) { return x; }
        int echo(int x) { return x; }
        long echo(long x) { return x; }
        float echo(float x) { return x; }
        double echo(double x) { return x; }
        int level() { return 1; }
    }

    static class Derived extends Base {
        static int i;  // In C, each hides only fields of its own kind.
        int si;

        Derived() { super(5); }

        @Override int level() { return 2; }
    }

    static class Defined {
        static native int rebound();
    }

    static native void table(int version);
    static native void primitives();
    static native void objects(ClassLoader loader, byte[] classFile);
    static native void references();
    static native void strings();
    static native void exceptions();
    static native void monitorsAndBuffers(Object lock, ByteBuffer onHeap);

    public static void main(String[] args) {
        System.loadLibrary("jniprobe");
        table(Release.JNI_VERSION);
        primitives();
        objects(new Definer(), Definer.bytesOf(Defined.class));
        strings();
        // A hot native method gets other entries.
        for (int call = 0; call < 300; call++) {
            references();
            exceptions();
        }
        monitorsAndBuffers(new Object(), ByteBuffer.allocate(1));
    }
}
