import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryUsage;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Shows the launcher tests what a flag or a limit has done to the VM. The first argument says what to look at. */
public final class FlagProbe {
    /** Whichever field a collector follows first, a leaf of each link waits on its stack. */
    record Link(Object leaf, Link next, Object otherLeaf) {}

    static int magnitude(int value) {
        return value < 0 ? -value : value;
    }

    static void hashes() {
        Set<Integer> steps = new TreeSet<>();
        int first = new Object().hashCode();
        for (int i = 0, last = first; i < 50_000; i++) {
            Object object = new Object();
            object.hashCode();
            int stored = System.identityHashCode(object);
            steps.add(stored - last);
            last = stored;
        }
        System.out.println("first " + first + ", steps " + steps);
    }

    /** Strings that the VM makes and strings that Java makes must agree. */
    static void strings() throws Exception {
        Field value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        String built = new String(new char[] {'i', 'n', 't'});
        List<Integer> sizes = new ArrayList<>();
        for (String text : List.of("int", int.class.getName(), built)) sizes.add(((byte[]) value.get(text)).length);
        System.out.println(sizes + " " + (built.equals("int") && built.intern() == "int"));
    }

    static void deepHeap() {
        Link chain = null;
        for (int i = 0; i < 1_000_000; i++) chain = new Link(new Object(), chain, new Object());
        System.gc();
        System.gc();
        int count = 0;
        for (; chain != null; chain = chain.next) count += chain.leaf != chain.otherLeaf ? 1 : 0;
        System.out.println("all " + count + " are there");
    }

    static void touch(String name) {
        try {
            Files.createFile(Path.of(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fills the FIFO `pipe`, and then gives the VM reasons to print for as long as it runs. */
    static void fillPipe() throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> touch("hook")));
        FileOutputStream pipe = new FileOutputStream("pipe");
        touch("started");
        new Thread(() -> {
            try {
                pipe.write(new byte[1 << 24]);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }).start();
        for (int i = 0; ; i++) {
            String.format("%d", i);
            if (i % 1000 == 0) System.gc();
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "hashes" -> hashes();
            case "strings" -> strings();
            case "deepHeap" -> deepHeap();
            case "fillPipe" -> fillPipe();
            case "call" -> {
                for (int i = Integer.parseInt(args[1]); i > 0; i--) magnitude(i);
            }
            case "eden" -> {
                MemoryUsage eden = ManagementFactory.getMemoryPoolMXBeans().stream()
                        .filter(pool -> pool.getName().contains("Eden")).findAny().orElseThrow().getUsage();
                System.out.println("eden of at most " + (eden.getMax() >> 20) + " MB, now " + (eden.getCommitted() >> 20));
            }
            case "residentMegabytes" -> {
                System.gc();
                System.out.println(Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
