import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Many classes, loaders and call sites, and the compiled code that rests on them. */
public class Classes {
    static final List<Object> live = new ArrayList<>();

    static byte[] bytesOf(Class<?> type) throws IOException {
        try (InputStream in = Classes.class.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        }
    }

    public interface Shape {
        int area(int x);
    }

    public static class Square implements Shape {
        @Override public int area(int x) { return x * x; }
    }

    static void inOneLoader(int count) throws Exception {
        String code = new String(bytesOf(Square.class), ISO_8859_1);
        for (int i = 0; i < count; i++) {
            byte[] renamed = code.replace("Classes$Square", "S" + (1_000_000_000_000L + i)).getBytes(ISO_8859_1);
            Shape shape = (Shape) MethodHandles.lookup().defineClass(renamed).getConstructor().newInstance();
            live.add(shape);
            for (int call = 0; call < 300; call++) shape.area(call);
        }
        System.gc();
    }

    /** Each loader has its own module, to which a package of the JDK is opened. */
    static void loaders(int count) throws Exception {
        byte[] bytes = bytesOf(Square.class);
        for (int i = 0; i < count; i++) {
            Class<?> type = new ClassLoader() {
                final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
            }.defined;
            Object.class.getModule().addOpens("java.lang", type.getModule());
            live.add(type.getConstructor().newInstance());
            ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
        }
        System.gc();
    }

    static void heatCopies(Class<? extends Runnable> type, int count) throws Exception {
        byte[] bytes = bytesOf(type);
        for (int i = 0; i < count; i++) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            Runnable instance = (Runnable) copy.getConstructor().newInstance();
            live.add(instance);
            for (int call = 0; call < 1000; call++) instance.run();
        }
    }

    public abstract static class Base implements Runnable {
        static Base latest;
        int sum;

        int weight() { return 1; }
    }

    /** Its code assumes that no subclass of Base overrides weight(). */
    public static class Subclass extends Base {
        public Subclass() { latest = this; }

        @Override public void run() { sum += latest.weight(); }
    }

    static void subclasses(int count) throws Exception { heatCopies(Subclass.class, count); }

    public static class SiteUser implements Runnable {
        static final MethodHandle SITE = new MutableCallSite(MethodHandles.constant(int.class, 1)).dynamicInvoker();
        int sum;

        @Override public void run() {
            try {
                sum += (int) SITE.invokeExact();
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    static void callSites(int count) throws Exception {
        heatCopies(SiteUser.class, count);
        MethodHandle[] targets = {MethodHandles.constant(int.class, 1), MethodHandles.constant(int.class, 2)};
        MutableCallSite other = new MutableCallSite(targets[0]);
        for (int i = 0; i < 100 * count; i++) other.setTarget(targets[i % 2]);
    }

    /** All become hot in the same round, and so wait for the compiler together. */
    static void hotAtOnce(int count) throws Exception {
        byte[] bytes = bytesOf(Square.class);
        Shape[] shapes = new Shape[count];
        for (int i = 0; i < count; i++) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            shapes[i] = (Shape) copy.getConstructor().newInstance();
        }
        for (int round = 0; round < 2000; round++) {
            for (Shape shape : shapes) shape.area(round);
        }
    }
}
