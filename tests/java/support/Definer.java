import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;

/** A loader that defines its own copies of some test classes, and any bytes that it is given. */
public class Definer extends ClassLoader {
    private final Set<Class<?>> copied;

    public Definer(Class<?>... copied) {
        this.copied = Set.of(copied);
    }

    public static byte[] bytesOf(Class<?> type) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    @SuppressWarnings("unchecked")
    public <T> T instantiate(Class<?> original) throws ReflectiveOperationException {
        return (T) loadClass(original.getName()).getConstructor().newInstance();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> known = findLoadedClass(name);
        if (known != null) return known;
        for (Class<?> type : copied) {
            if (type.getName().equals(name)) return define(bytesOf(type));
        }
        return super.loadClass(name, resolve);
    }
}
