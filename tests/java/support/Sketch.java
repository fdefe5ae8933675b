import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** A small class file that javac would not write. */
public final class Sketch {
    public static final String OBJECT = "java/lang/Object", GIVES_OBJECT = "()Ljava/lang/Object;";
    public static final int V17 = 61;

    /** Defines its sketches when they are asked for, and leaves all other names to its parent. */
    public static class Loader extends ClassLoader {
        private final Sketch[] sketches;

        public Loader(Sketch... sketches) { this(getSystemClassLoader(), sketches); }

        public Loader(ClassLoader parent, Sketch... sketches) {
            super(parent);
            this.sketches = sketches;
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            for (Sketch sketch : sketches) {
                if (!sketch.name.equals(name.replace('.', '/'))) continue;
                byte[] bytes = sketch.bytes();
                return defineClass(name, bytes, 0, bytes.length);
            }
            return super.loadClass(name, resolve);
        }

        public Object run() throws Throwable { return Sketch.run(loadClass("Main")); }
    }

    public final String name;
    public final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    /** A class gets a public constructor without parameters. */
    public Sketch(int version, int flags, String name, String parent, String... interfaces) {
        this.name = name;
        writer.visit(version, flags, name, null, parent, interfaces);
        if ((flags & ACC_INTERFACE) != 0) return;
        method(ACC_PUBLIC, "<init>", "()V", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            code.visitInsn(RETURN);
        });
    }

    public static Sketch ofClass(String name, String parent, String... interfaces) {
        return new Sketch(V17, ACC_PUBLIC | ACC_SUPER, name, parent, interfaces);
    }

    public static Sketch ofInterface(String name, String... interfaces) {
        return new Sketch(V17, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, OBJECT, interfaces);
    }

    public static Sketch main(Consumer<MethodVisitor> pushResult) { return ofClass("Main", OBJECT).runs(pushResult); }

    public static void make(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    /** Calls the method that runs() added, and throws what it throws. */
    public static Object run(Class<?> type) throws Throwable {
        try {
            return type.getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    public Sketch field(int flags, String fieldName, String descriptor) {
        writer.visitField(flags, fieldName, descriptor, null, null);
        return this;
    }

    /** The body is null for an abstract or native method. */
    public Sketch method(int flags, String methodName, String descriptor, Consumer<MethodVisitor> body) {
        MethodVisitor code = writer.visitMethod(flags, methodName, descriptor, null, null);
        if (body == null) return this;
        body.accept(code);
        code.visitMaxs(0, 0);
        return this;
    }

    /** Adds `Object m()`, which returns the name of this class. */
    public Sketch answers(int flags) {
        return method(flags, "m", GIVES_OBJECT, (flags & ACC_ABSTRACT) != 0 ? null : code -> {
            code.visitLdcInsn(name);
            code.visitInsn(ARETURN);
        });
    }

    /** Adds `public static Object run()`. */
    public Sketch runs(Consumer<MethodVisitor> pushResult) {
        return method(ACC_PUBLIC | ACC_STATIC, "run", GIVES_OBJECT, pushResult.andThen(code -> code.visitInsn(ARETURN)));
    }

    public byte[] bytes() { return writer.toByteArray(); }

    /** Adds a class to the PermittedSubclasses attribute. The JDK 17's ASM has a name of its own for that method. */
    public static void permitSubclass(ClassWriter writer, String name) {
        String method = Release.NUMBER == 21 ? "visitPermittedSubclass" : "visitPermittedSubclassExperimental";
        try {
            ClassWriter.class.getMethod(method, String.class).invoke(writer, name);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
