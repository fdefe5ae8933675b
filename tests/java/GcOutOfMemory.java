// Flags: -Xms4m -Xmx24m
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** The heap grows to its limit, nearly all of it can be used, and running out is recoverable. */
public class GcOutOfMemory {
    static Object sink;

    static int fillWithBlocks() {
        List<byte[]> hoard = new ArrayList<>();
        try {
            while (true) hoard.add(new byte[64 << 10]);
        } catch (OutOfMemoryError e) {
            return hoard.size() / 16;
        }
    }

    static void fillWithSmallObjects() {
        Object[] chain = null;
        while (true) chain = new Object[] {chain, new long[12]};
    }

    public static void main(String[] args) throws InterruptedException {
        Runtime runtime = Runtime.getRuntime();
        Check.that(runtime.totalMemory() < 12 << 20, "the heap starts small");
        for (int round = 0; round < 2; round++) {
            int megabytes = fillWithBlocks();
            Check.that(megabytes >= 20 && megabytes < 24, megabytes + " MB of 24 were usable");
            Check.same("Java heap space", Check.thrown(OutOfMemoryError.class, GcOutOfMemory::fillWithSmallObjects).getMessage());
            sink = new byte[20 << 20];
            sink = null;
        }
        SoftReference<Object> soft = new SoftReference<>(new Object());
        Check.thrown(OutOfMemoryError.class, () -> sink = new byte[25 << 20]);
        Check.that(soft.get() == null, "even a hopeless request clears soft references");
        Check.thrown(OutOfMemoryError.class, () -> sink = new long[Integer.MAX_VALUE - 8]);
        Check.that(runtime.totalMemory() <= runtime.maxMemory(), "the heap stays within its limit");

        Thread oversized = new Thread(null, () -> {}, "oversized", 1L << 60);
        Check.thrown(OutOfMemoryError.class, oversized::start);
        Check.that(!oversized.isAlive(), "a thread without a stack is not alive");
    }
}
