import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Runs in the VM under test: {@code Batch FOLDER NAME...} prints each program's checksum. */
public class Batch {
    static final String RESULT = "result ";

    public static void main(String[] args) throws Exception {
        URL[] path = {Path.of(args[0]).toUri().toURL(), Batch.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 1; i < args.length; i++) {
            try (URLClassLoader loader = new URLClassLoader(path, null)) {
                Object checksum = loader.loadClass(args[i]).getMethod("run").invoke(null);
                System.out.println(new StringBuilder(RESULT).append(args[i]).append(' ').append(checksum));
            }
        }
    }
}
