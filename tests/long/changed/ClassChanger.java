import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.stream.Stream;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;

/**
 * Moves the fields of every other class, by putting two more before them. Code that was compiled for such a class
 * reads the wrong places in the original. The other classes stay as they are, so their saved code is found, and
 * only the check of its facts can refuse it.
 *
 * <p>{@code ClassChanger PATH...} changes folders and jars in place. As an agent, it changes classes as they load.
 */
public final class ClassChanger {
    private static final int MAJOR_VERSION_OFFSET = 7;

    private ClassChanger() {}

    public static void main(String[] paths) throws IOException {
        for (String name : paths) {
            Path path = Path.of(name);
            try (FileSystem jar = Files.isDirectory(path) ? null : FileSystems.newFileSystem(path);
                    Stream<Path> files = Files.walk(jar == null ? path : jar.getPath("/"))) {
                for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
                    byte[] changed = change(Files.readAllBytes(file));
                    if (changed != null) Files.write(file, changed);
                }
            }
        }
    }

    public static void premain(String unused, Instrumentation instrumentation) {
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                return loader == null ? null : change(file);
            }
        });
    }

    /** Returns null for a class that stays as it is. */
    private static byte[] change(byte[] file) {
        if (file[MAJOR_VERSION_OFFSET] > Opcodes.V17) return null;  // Too new for this ASM.
        ClassReader reader = new ClassReader(file);
        boolean mayHaveFields = (reader.getAccess() & (Opcodes.ACC_INTERFACE | Opcodes.ACC_MODULE)) == 0;
        if (!mayHaveFields || reader.getClassName().hashCode() % 2 == 0) return null;
        ClassWriter writer = new ClassWriter(reader, 0);
        int access = Opcodes.ACC_PRIVATE | Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC;
        writer.visitField(access, "$added", "J", null, null);
        writer.visitField(access | Opcodes.ACC_STATIC, "$addedStatic", "J", null, null);
        reader.accept(writer, 0);
        return writer.toByteArray();
    }
}
