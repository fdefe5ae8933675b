import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Fills each area of memory in turn, and survives. */
public class MemoryErrors {
    static void fill(String area, Supplier<Object> more) {
        List<Object> kept = new ArrayList<>();
        try {
            while (true) kept.add(more.get());
        } catch (OutOfMemoryError | StackOverflowError e) {
            kept.clear();
            System.gc();
            System.out.printf("%-8s %s%n", area, e);
        }
    }

    static Object descend() { return List.of(descend()); }

    static Object newClass() {
        return Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {List.class}, (proxy, method, args) -> null);
    }

    static Object newThread() {
        Thread thread = new Thread(null, () -> {}, "huge", 1L << 50);
        thread.start();
        return thread;
    }

    public static void main(String[] args) {
        fill("heap", () -> new byte[1 << 20]);
        fill("array", () -> new byte[Integer.MAX_VALUE]);
        fill("direct", () -> ByteBuffer.allocateDirect(1 << 20));
        fill("stack", MemoryErrors::descend);
        fill("threads", MemoryErrors::newThread);
        fill("classes", MemoryErrors::newClass);
    }
}
