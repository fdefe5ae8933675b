// Since: 25
// Flags: --sun-misc-unsafe-memory-access=deny --illegal-native-access=deny
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;

/** The options of JDK 25's launcher that the VM passes on to the library. */
public class LauncherOptions {
    public static void main(String[] args) throws Exception {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");  // javac warns of code that names it.
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Check.Action allocate = () -> unsafe.getMethod("allocateMemory", long.class).invoke(instance.get(null), 1);
        Throwable refusal = Check.thrown(InvocationTargetException.class, allocate).getCause();
        Check.same(UnsupportedOperationException.class, refusal.getClass());
        Check.thrown(IllegalCallerException.class, () -> System.loadLibrary("absent"));

        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process misspelt = new ProcessBuilder(java, "--sun-misc-unsafe-memory-access=denny", "-version").start();
        String errors = new String(misspelt.getErrorStream().readAllBytes());
        Check.equal(1, misspelt.waitFor());
        Check.that(errors.contains("allow warn debug deny"), errors + " lists the choices");
    }
}
