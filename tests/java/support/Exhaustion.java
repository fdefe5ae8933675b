import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicInteger;

/** Uses up the memory below 2 GB or the code cache, in the way that its argument names. For launcher/exhaustion.sh. */
public class Exhaustion {
    /** With a code cache of 32 MB, this leaves metadata a little over 100 MB. */
    static final long END_OF_METADATA = 280L << 20;

    static native void occupyLowAddressesFrom(long start);
    static native void leakGlobalReferences(int count);

    static byte[] classOfSize(int kilobytes) {
        Sketch sketch = Sketch.ofClass("Large", Sketch.OBJECT);
        for (int i = 0; i < kilobytes / 10; i++) sketch.writer.newUTF8(i + "x".repeat(10_000));
        return sketch.bytes();
    }

    /** Returns how many fitted. */
    static int defineUntilRefused(byte[] bytes, List<Object> kept) {
        for (int count = 0; ; count++) {
            try {
                kept.add(new Definer().define(bytes));
            } catch (OutOfMemoryError e) {
                Check.same("Metaspace", e.getMessage());
                return count;
            }
        }
    }

    static void holes() {
        byte[] small = classOfSize(30), large = classOfSize(200);
        List<Object> kept = new ArrayList<>();
        int count = defineUntilRefused(small, kept);
        for (int i = 0; i < count; i += 2) kept.set(i, null);
        defineUntilRefused(large, kept);
        Check.that(defineUntilRefused(small, kept) > count / 3, "small classes still fill the holes");
        kept.clear();
        Check.that(defineUntilRefused(large, kept) > count / 10, "the holes have joined");
    }

    /** Each would take more than the margin that is left, if its roots were among the metadata. */
    static void roots() {
        List<Object> kept = new ArrayList<>();
        defineUntilRefused(classOfSize(200), kept);
        leakGlobalReferences(10_000_000);
        for (int i = 0; i < 300_000; i++) kept.add(new Definer() {{ findLoadedClass("Missing"); }});
    }

    static void manyThreads() throws InterruptedException {
        byte[] huge = classOfSize(8000);
        AtomicInteger refused = new AtomicInteger();
        List<Object> kept = new Vector<>();
        Thread[] threads = new Thread[24];
        Arrays.setAll(threads, i -> new Thread(() -> {
            defineUntilRefused(huge, kept);
            refused.incrementAndGet();
        }));
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        Check.equal(threads.length, refused.get());
    }

    /** A file of a few bytes that announces 65,535 methods must not get room for them. */
    static void truncatedFiles() {
        byte[] whole = Sketch.ofInterface("Cut").bytes();
        byte[] cut = Arrays.copyOf(whole, whole.length - 2);
        cut[cut.length - 1] = cut[cut.length - 2] = -1;
        Definer loader = new Definer();
        for (int i = 0; i < 100; i++) Check.thrown(ClassFormatError.class, () -> loader.define(cut));
    }

    /** Every native method has a signature of its own shape, and so a stub of its own. */
    static void stubs() throws ReflectiveOperationException {
        Sketch sketch = Sketch.ofClass("ManyShapes", Sketch.OBJECT);
        for (int shape = 0; shape < 1200; shape++) {
            String bits = Integer.toBinaryString(shape).replace('0', 'I').replace('1', 'F');
            sketch.method(ACC_STATIC | ACC_NATIVE, "first", "(I" + bits + "I".repeat(230) + ")I", null);
        }
        for (Method method : MethodHandles.lookup().defineClass(sketch.bytes()).getDeclaredMethods()) {
            Object[] arguments = new Object[method.getParameterCount()];
            Arrays.fill(arguments, 7);
            Check.same(7, method.invoke(null, arguments));
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jniprobe");
        occupyLowAddressesFrom(END_OF_METADATA);
        Exhaustion.class.getDeclaredMethod(args[0]).invoke(null);
        System.out.println("survived");
    }
}
