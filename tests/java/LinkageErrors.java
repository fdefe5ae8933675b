// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Classes that do not fit together fail with an error that names them, at each attempt. */
public class LinkageErrors {
    static final String OBJECT = "java/lang/Object";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, ABSTRACT = ACC_PUBLIC | ACC_ABSTRACT, NO_METHOD = -1;

    static class World extends ClassLoader {
        final Map<String, byte[]> files = new HashMap<>();

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = files.get(name.replace('.', '/'));
            if (bytes == null) throw new ClassNotFoundException(name);
            return defineClass(name, bytes, 0, bytes.length);
        }

        /** With a method `void m()` of the given flags. */
        World with(int flags, String name, int methodFlags, String parent, String... interfaces) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(V11, flags, name, null, parent, interfaces);
            if (methodFlags != NO_METHOD) method(writer, methodFlags, "m", m -> {});
            if ((flags & ACC_INTERFACE) == 0) {
                method(writer, ACC_PUBLIC, "<init>", m -> {
                    m.visitVarInsn(ALOAD, 0);
                    m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
                });
            }
            files.put(name, writer.toByteArray());
            return this;
        }

        /** Makes an A, and calls `holder.m()` on it. */
        void fails(int opcode, String holder, Class<? extends LinkageError> error, String start) throws Exception {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(V11, ACC_PUBLIC, "Main", null, OBJECT, null);
            method(writer, ACC_PUBLIC | ACC_STATIC, "run", m -> {
                m.visitTypeInsn(NEW, "A");
                m.visitInsn(DUP);
                m.visitMethodInsn(INVOKESPECIAL, "A", "<init>", "()V", false);
                m.visitMethodInsn(opcode, holder, "m", "()V", opcode == INVOKEINTERFACE);
            });
            files.put("Main", writer.toByteArray());
            Method run = loadClass("Main").getMethod("run");
            for (int attempt = 0; attempt < 50; attempt++) {
                Throwable cause = Check.thrown(InvocationTargetException.class, () -> run.invoke(null)).getCause();
                Check.that(cause.getClass() == error && cause.getMessage().startsWith(start), cause + " is " + start);
            }
        }
    }

    static void method(ClassWriter writer, int flags, String name, Consumer<MethodVisitor> body) {
        MethodVisitor m = writer.visitMethod(flags, name, "()V", null, null);
        if ((flags & ACC_ABSTRACT) != 0) return;
        body.accept(m);
        m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
    }

    static World conflictingDefaults() {
        return new World().with(INTERFACE, "I", ACC_PUBLIC, OBJECT).with(INTERFACE, "J", ACC_PUBLIC, OBJECT)
                .with(ACC_PUBLIC, "A", NO_METHOD, OBJECT, "I", "J");
    }

    static void missingField() {
        Check.Action lookUp = () -> MethodHandles.lookup().findGetter(World.class, "absent", String[].class);
        String described = "Class LinkageErrors$World does not have member field 'java.lang.String[] absent'";
        Check.same(Release.NUMBER >= 21 ? described : "absent",
                Check.thrown(NoSuchFieldException.class, lookUp).getCause().getMessage());
    }

    static void tooManySupertypes() throws Exception {
        World world = new World();
        for (String group : new String[] {"I", "J"}) {
            String[] names = IntStream.range(0, 600).mapToObj(i -> group + i).toArray(String[]::new);
            for (String name : names) world.with(INTERFACE, name, NO_METHOD, OBJECT);
            world.with(INTERFACE, group, NO_METHOD, OBJECT, names);
        }
        world.with(ACC_PUBLIC, "A", ACC_PUBLIC, OBJECT, "I", "J")
                .fails(INVOKEVIRTUAL, "A", LinkageError.class, "A has more than 1000 supertypes");
    }

    public static class Bottomless {
        public static void recurse() { recurse(); }
    }

    /** Reflection's generated accessor is not verified, so its loader first hears of Throwable during the overflow. */
    static void handlerResolvedDuringOverflow() throws Exception {
        Method recurse = new Definer(Bottomless.class).loadClass(Bottomless.class.getName()).getMethod("recurse");
        for (int i = 0; i < 20; i++) {
            Throwable cause = Check.thrown(InvocationTargetException.class, () -> recurse.invoke(null)).getCause();
            Check.same("recurse", cause.getStackTrace()[0].getMethodName());
        }
    }

    public static void main(String[] args) throws Exception {
        new World().with(INTERFACE, "I", NO_METHOD, OBJECT).with(ACC_PUBLIC, "A", ACC_PUBLIC, "I")
                .fails(INVOKEVIRTUAL, "A", IncompatibleClassChangeError.class, "class A has interface I as super class");
        new World().with(0, "p/B", NO_METHOD, OBJECT).with(ACC_PUBLIC, "A", ACC_PUBLIC, "p/B")
                .fails(INVOKEVIRTUAL, "A", IllegalAccessError.class, "class A cannot access its superclass p.B");
        new World().with(ACC_PUBLIC, "A", ACC_PUBLIC, "A").fails(INVOKEVIRTUAL, "A", ClassCircularityError.class, "A");
        new World().with(INTERFACE, "I", ABSTRACT, OBJECT).with(ACC_PUBLIC, "A", NO_METHOD, OBJECT, "I")
                .fails(INVOKEINTERFACE, "I", AbstractMethodError.class, "Receiver class A does not define or inherit an "
                        + "implementation of the resolved method 'abstract void m()' of interface I.");
        new World().with(ACC_PUBLIC, "A", ACC_PUBLIC, OBJECT)
                .fails(INVOKESTATIC, "A", IncompatibleClassChangeError.class, "Expected static method 'void A.m()'");
        new World().with(INTERFACE, "I", ACC_PUBLIC, OBJECT).with(ACC_PUBLIC, "A", NO_METHOD, OBJECT, "I")
                .fails(INVOKEVIRTUAL, "I", IncompatibleClassChangeError.class, "Found interface I, but class was expected");
        new World().with(ACC_PUBLIC, "A", NO_METHOD, OBJECT).fails(INVOKEVIRTUAL, "A", NoSuchMethodError.class, "'void A.m()'");
        new World().with(ACC_PUBLIC, "A", ACC_PRIVATE, OBJECT)
                .fails(INVOKEVIRTUAL, "A", IllegalAccessError.class, "class Main tried to access private method");
        new World().with(ABSTRACT, "A", ACC_PUBLIC, OBJECT).fails(INVOKEVIRTUAL, "A", InstantiationError.class, "A");
        new World().with(ACC_PUBLIC, "A", ACC_PUBLIC, OBJECT).fails(INVOKESTATIC, "B", NoClassDefFoundError.class, "B");
        conflictingDefaults().fails(INVOKEVIRTUAL, "A", IncompatibleClassChangeError.class, "Conflicting default");
        var throughInterface = Release.NUMBER >= 25 ? IncompatibleClassChangeError.class : AbstractMethodError.class;
        conflictingDefaults().fails(INVOKEINTERFACE, "I", throughInterface, "Conflicting default");
        missingField();
        tooManySupertypes();
        handlerResolvedDuringOverflow();
    }
}
