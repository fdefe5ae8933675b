// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Opcodes;

/** The ways to load a Java agent, and what it can do besides redefining: see Redefinition for that. */
public class Agents {
    static class Greeter {
        static String greeting() {
            return "original";
        }
    }

    static ClassFileTransformer replacing(String from, String to) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(
                    ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
                return "Agents$Greeter".equals(name) ? Rewriter.replaceConstant(file, from, to) : null;
            }
        };
    }

    /** A retransformation starts from what the transformers that cannot retransform have made. */
    static void transformersRunInOrder(Instrumentation instrumentation) throws Exception {
        ClassFileTransformer last = replacing("once", "twice");
        instrumentation.addTransformer(last, true);
        instrumentation.addTransformer(replacing("original", "once"), false);
        Check.same("twice", Greeter.greeting());
        instrumentation.removeTransformer(last);
        instrumentation.retransformClasses(Greeter.class);
        Check.same("once", Greeter.greeting());
    }

    static JarFile jarWithClass(String name) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name, null, "java/lang/Object", null);
        Path path = Files.createTempFile("search", ".jar");
        path.toFile().deleteOnExit();
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(path))) {
            jar.putNextEntry(new JarEntry(name + ".class"));
            jar.write(writer.toByteArray());
        }
        return new JarFile(path.toFile());
    }

    static void searchPathsGrow(Instrumentation instrumentation) throws Exception {
        instrumentation.appendToBootstrapClassLoaderSearch(jarWithClass("added/ToBoot"));
        instrumentation.appendToSystemClassLoaderSearch(jarWithClass("added/ToSystem"));
        Check.same(null, Class.forName("added.ToBoot").getClassLoader());
        Check.same(ClassLoader.getSystemClassLoader(), Class.forName("added.ToSystem").getClassLoader());
    }

    static void questionsAreAnswered(Instrumentation instrumentation) {
        List<Class<?>> loaded = List.of(instrumentation.getAllLoadedClasses());
        Check.that(loaded.containsAll(List.of(Agents.class, Object.class, int[].class)), "it lists classes and arrays");
        Check.that(!loaded.contains(int.class), "it lists no primitive type");
        Check.that(List.of(instrumentation.getInitiatedClasses(Agents.class.getClassLoader())).contains(Agents.class),
                "the loader has its class");
        Check.that(!List.of(instrumentation.getInitiatedClasses(null)).contains(Agents.class),
                "the boot loader has not");
        List<Class<?>> ofNewLoader = List.of(instrumentation.getInitiatedClasses(new ClassLoader() {}));
        Check.that(ofNewLoader.containsAll(List.of(int[].class, double[].class)), "any loader has primitive arrays");
        Check.that(ofNewLoader.stream().allMatch(Class::isArray), "a new loader has nothing else");
        Check.equal(16 + 8 * 10, instrumentation.getObjectSize(new long[10]));
        Runnable lambda = () -> {};
        for (Class<?> type : List.of(int.class, int[].class, lambda.getClass())) {
            Check.that(!instrumentation.isModifiableClass(type), type + " cannot be modified");
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            TestAgent.runChild("-javaagent:" + TestAgent.writeJar() + "=a=b,c", "Agents", "a=b,c");
            String classes = Path.of(System.getProperty("java.class.path")).toAbsolutePath().toUri().toString();
            Path jar =
                    TestAgent.writeJar("Launcher-Agent-Class", "TestAgent", "Main-Class", "Agents", "Class-Path", classes);
            TestAgent.runChild("-jar", jar.toString(), "");
            return;
        }
        Check.same(args[0], TestAgent.options);
        transformersRunInOrder(TestAgent.instrumentation);
        searchPathsGrow(TestAgent.instrumentation);
        questionsAreAnswered(TestAgent.instrumentation);
    }
}
