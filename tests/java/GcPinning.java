// Flags: -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:+VerifyHeap -Xmx40m -XX:MaxTenuringThreshold=0
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import javax.management.ObjectName;

/** Every kind of pause runs while a thread is in a JNI critical region, and leaves that thread's arrays in place. */
public class GcPinning {
    static final VarHandle ELEMENTS = MethodHandles.arrayElementVarHandle(int[].class);
    static Object garbage;

    static native void echo(int[] input, int[] output);

    static void collectYoung() {
        for (int i = 0; i < 20_000; i++) garbage = new byte[1000];
    }

    /** A histogram of the live objects needs a full collection. */
    static void compact() throws Exception {
        ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram", new Object[] {new String[0]}, new String[] {String[].class.getName()});
    }

    /** The answer comes only if the native code still has the arrays' present addresses. */
    static void send(int[] input, int[] output, int value) throws InterruptedException {
        ELEMENTS.setVolatile(input, 0, value);
        while ((int) ELEMENTS.getVolatile(output, 0) != value) Thread.sleep(1);
    }

    static void pinDuring(int length, boolean startsOld, List<Check.Action> collections) throws Throwable {
        List<byte[]> neighbours = new ArrayList<>();
        for (int i = 0; i < 3000; i++) neighbours.add(new byte[1000]);
        int[] input = new int[length], output = new int[length];
        for (int i = 0; i < 300; i++) neighbours.add(new byte[1000]);
        if (startsOld) System.gc();
        Thread thread = new Thread(() -> echo(input, output));
        thread.start();
        int value = 1;
        send(input, output, value);
        for (Check.Action collection : collections) {
            neighbours.subList(0, neighbours.size() / 2).clear();  // So that a compaction would move the arrays.
            collection.run();
            send(input, output, ++value);
        }
        send(input, output, -1);
        thread.join();
    }

    /** Weak references to the pinned arrays' dead neighbours are promoted and cleared while marking runs. */
    static void pinBesideReferents() throws InterruptedException {
        List<Object> referents = new ArrayList<>();
        for (int i = 0; i < 100; i++) referents.add(new Object[] {i});
        int[] input = new int[1], output = new int[1];
        List<WeakReference<Object>> references = referents.stream().map(WeakReference::new).toList();
        Thread thread = new Thread(() -> echo(input, output));
        thread.start();
        send(input, output, 1);
        referents.clear();
        System.gc();
        System.gc();
        for (WeakReference<Object> reference : references) Check.that(reference.refersTo(null), "it is cleared");
        send(input, output, -1);
        thread.join();
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("jniprobe");
        pinDuring(10, false, List.of(GcPinning::collectYoung, System::gc, GcPinning::compact));
        pinDuring(10, false, List.of(GcPinning::compact, GcPinning::collectYoung, System::gc));
        pinDuring(10, true, List.of(System::gc, System::gc));
        pinDuring(200_000, false, List.of(GcPinning::collectYoung, GcPinning::compact, System::gc));
        for (int i = 0; i < 10; i++) pinBesideReferents();
    }
}
