import java.nio.file.Files;
import java.nio.file.Path;

/** Lets the launcher tests look into a running VM. The first argument says what to do. */
public final class Probe {
    static int twice(int value) {
        return 2 * value;
    }

    static void consume(int value) {}

    static int lengthOf(Object[] array) {
        return array.length;
    }

    static void spin() {
        for (int i = 0; i < 100_000; i++) consume(twice(i));
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "property" -> System.out.println(System.getProperty(args[1]));
            case "assertions" -> System.out.println(Probe.class.desiredAssertionStatus());
            case "exit" -> System.exit(Integer.parseInt(args[1]));
            case "throw" -> throw new IllegalStateException(args[1]);
            case "gc" -> System.gc();
            case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
            case "child" -> {
                String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
                System.exit(new ProcessBuilder(java, "-version").inheritIO().start().waitFor());
            }
            case "loader" -> {
                Class<?> type = Class.forName(args[1]);
                System.out.println(type.getClassLoader() + " " + type.getModule() + " " + type.getPackage());
            }
            case "maxMemory" -> System.out.println(Runtime.getRuntime().maxMemory() >> 20);
            case "processors" -> System.out.println(Runtime.getRuntime().availableProcessors());
            case "boxes" -> System.out.println(Integer.valueOf(args[1]) == Integer.valueOf(args[1]));
            case "exhaust" -> System.out.println(new long[1 << 30].length);
            case "dump" -> {
                ThreadLocks.deadlock();
                new ProcessBuilder("sh", "-c", "kill -QUIT " + ProcessHandle.current().pid()).start().waitFor();
                System.in.read();
            }
            case "hot" -> spin();
            case "nulls" -> {
                int caught = 0;
                for (int i = 1; i <= 100_000; i++) {
                    try {
                        consume(lengthOf(i % 50_000 == 0 ? null : args));
                    } catch (NullPointerException e) {
                        caught++;
                    }
                }
                System.out.println("caught " + caught);
            }
            case "signalled" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
                new ProcessBuilder("sh", "-c", "kill -" + args[1] + " " + ProcessHandle.current().pid()).start();
                Thread.sleep(Long.MAX_VALUE);
            }
            case "stray" -> {
                String both = "kill -" + args[1] + " " + ProcessHandle.current().pid() + " $$";
                System.out.println("the child ended with " + new ProcessBuilder("sh", "-c", both).start().waitFor());
            }
            case "signal" -> System.out.println(new sun.misc.Signal(args[1]).getNumber());
            case "limits" -> System.out.println(Files.readString(Path.of("/proc/self/limits")).replaceAll(" +", " "));
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
