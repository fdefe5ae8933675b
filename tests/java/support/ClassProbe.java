import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Work on classes for the launcher tests. The first argument says what to do. */
public final class ClassProbe {
    public static class Worker implements IntUnaryOperator {
        static final int[] TABLE = new int[2000];

        @Override
        public int applyAsInt(int x) {
            IntUnaryOperator step = y -> y + TABLE.length;
            for (int i = 0; i < 3; i++) x = step.applyAsInt(x);
            return x;
        }
    }

    /** Asking for the constructors links a class. */
    static void link(Path root, ClassLoader loader) throws Exception {
        int linked = 0;
        for (Path file : Files.walk(root).toList()) {
            String name = root.relativize(file).toString();
            if (!name.endsWith(".class") || name.contains("-")) continue;
            try {
                Class.forName(name.substring(0, name.length() - 6).replace('/', '.'), false, loader).getConstructors();
                linked++;
            } catch (NoClassDefFoundError missingDependency) {
                if (loader == null) throw missingDependency;
            }
        }
        System.out.println("linked " + linked + " classes");
    }

    static IntUnaryOperator heat(IntUnaryOperator worker, int calls) {
        for (int i = 0; i < calls; i++) Check.equal(i + 6000, worker.applyAsInt(i));
        return worker;
    }

    static long used(String pool) {
        for (MemoryPoolMXBean bean : ManagementFactory.getMemoryPoolMXBeans()) {
            if (bean.getName().contains(pool)) return bean.getUsage().getUsed();
        }
        throw new AssertionError("no pool named " + pool);
    }

    static long[] churn(int loaders, int calls) throws Exception {
        for (int i = 0; i < loaders; i++) heat(new Definer(Worker.class).instantiate(Worker.class), calls);
        System.gc();
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        long resident = 4096 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
        System.out.println("heap " + heap + " metadata " + used("Metaspace") + " code " + used("Code") + " resident " + resident);
        return new long[] {heap, used("Metaspace")};
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "link-base" -> link(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base"), null);
            case "link-jar" -> link(FileSystems.newFileSystem(Path.of(args[1])).getPath("/"),
                    new URLClassLoader(new URL[] {Path.of(args[1]).toUri().toURL()}));
            case "ill-typed" -> new Definer().define(Verification.wrongReturn()).getConstructors();
            case "churn" -> {
                int loaders = Integer.parseInt(args[1]);
                int calls = Integer.parseInt(args[2]);
                churn(loaders, calls);
                long[] before = churn(loaders, calls);
                for (int round = Integer.parseInt(args[3]); round > 0; round--) {
                    long[] after = churn(loaders, calls);
                    Check.that(after[0] < before[0] + (256 << 10), "the heap stays level");
                    Check.that(after[1] < before[1] + (512 << 10), "the metadata stays level");
                }
            }
            case "hoard" -> {
                List<IntUnaryOperator> workers = new ArrayList<>();
                for (int i = Integer.parseInt(args[1]); i > 0; i--) {
                    workers.add(heat(new Definer(Worker.class).instantiate(Worker.class), 300));
                }
                for (IntUnaryOperator worker : workers) heat(worker, 10);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
