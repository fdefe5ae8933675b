// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** An agent sees each new object by adding a call to the constructor of Object, as allocation profilers do. */
public class AllocationProfiler {
    static final String HOOK = "AllocationProfiler$Hook";
    static final int TURNS = 30_000;

    /** The boot loader loads it, so that Object can call it. */
    public static class Hook {
        public static Class<?> watched;
        public static Object last;
        public static int count;

        public static void constructed(Object object) {
            if (object.getClass() != watched) return;
            last = object;
            count++;
        }
    }

    static class Point {
        int x;

        Point(int x) {
            this.x = x;
        }
    }

    static final CountDownLatch finalized = new CountDownLatch(1);

    static class Resource {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            finalized.countDown();
        }
    }

    static class Transformer implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] file) {
            if (type != Object.class) return null;
            return Rewriter.rewrite(file, next -> new ClassVisitor(Opcodes.ASM8, next) {
                @Override
                public MethodVisitor visitMethod(
                        int access, String name, String descriptor, String generic, String[] thrown) {
                    MethodVisitor code = super.visitMethod(access, name, descriptor, generic, thrown);
                    if (name.equals("<init>")) {
                        code.visitVarInsn(Opcodes.ALOAD, 0);
                        code.visitMethodInsn(Opcodes.INVOKESTATIC, HOOK, "constructed", "(Ljava/lang/Object;)V", false);
                    }
                    return code;
                }
            });
        }
    }

    static void putHookOnBootPath() throws Exception {
        Path jar = Files.createTempFile("hook", ".jar");
        jar.toFile().deleteOnExit();
        try (InputStream in = ClassLoader.getSystemResourceAsStream(HOOK + ".class");
                JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry(HOOK + ".class"));
            in.transferTo(out);
        }
        TestAgent.instrumentation.appendToBootstrapClassLoaderSearch(new JarFile(jar.toFile()));
    }

    /** Without the hook, escape analysis removes these points. */
    static int pointsSeen() {
        Hook.watched = Point.class;
        Hook.count = 0;
        for (int i = 0; i < TURNS; i++) Check.equal(i, new Point(i).x);
        return Hook.count;
    }

    static void reflectionIsSeen() throws Exception {
        var constructor = Object.class.getConstructor();
        Hook.watched = Object.class;
        Object made = constructor.newInstance();
        Check.that(made == Hook.last, "the hook has seen the object");
    }

    static void finalizersStillRun() throws Exception {
        new Resource();
        do System.gc();
        while (!finalized.await(10, TimeUnit.MILLISECONDS));
    }

    public static void main(String[] args) throws Throwable {
        if (TestAgent.rerunsWithAgent(AllocationProfiler.class)) return;
        putHookOnBootPath();
        for (int i = 0; i < 3; i++) Check.equal(0, pointsSeen());

        Transformer transformer = new Transformer();
        TestAgent.instrumentation.addTransformer(transformer, true);
        TestAgent.instrumentation.retransformClasses(Object.class);
        for (int i = 0; i < 3; i++) Check.equal(TURNS, pointsSeen());
        System.gc();
        Check.equal(TURNS - 1, ((Point) Hook.last).x);
        reflectionIsSeen();
        finalizersStillRun();

        TestAgent.instrumentation.removeTransformer(transformer);
        TestAgent.instrumentation.retransformClasses(Object.class);
        for (int i = 0; i < 3; i++) Check.equal(0, pointsSeen());
    }
}
