import java.nio.file.Path;

/** Lets the launcher tests look into a running VM. The first argument says what to do. */
public final class Probe {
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
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
