// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:+AllowRedefinitionToAddDeleteMethods
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.ClassDefinition;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.IntSupplier;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A redefinition may add and delete private methods that are static or final, such as the bodies of lambdas. */
public class AddedMethods {
    /** The class that is redefined. The others are its later versions, whose files get its name. */
    static class Version0 {
        int run(Check.Action action) throws Throwable {
            action.run();
            return first();
        }

        IntSupplier supplier() {
            return null;
        }

        private static int first() {
            return 1;
        }
    }

    static class Version1 {
        int run(Check.Action action) throws Throwable {
            action.run();
            return second(20, 2);
        }

        IntSupplier supplier() {
            return () -> 3;
        }

        private final int second(long tens, int ones) {
            return (int) tens + ones;
        }
    }

    /** It has the methods of both, but `second` is static. */
    static class Version2 {
        int run(Check.Action action) throws Throwable {
            return second(40, 4);
        }

        IntSupplier supplier() {
            return () -> 5;
        }

        private static int first() {
            return 6;
        }

        private static int second(long tens, int ones) {
            return (int) tens - ones;
        }
    }

    static final int TURNS = 3000;
    static final Version0 SUBJECT = new Version0();

    static ClassDefinition definitionFrom(Class<?> version) {
        String text = new String(Rewriter.fileOf(version), ISO_8859_1).replace(version.getSimpleName(), "Version0");
        return new ClassDefinition(Version0.class, text.getBytes(ISO_8859_1));
    }

    static void become(Class<?>... versions) throws Exception {
        TestAgent.instrumentation.redefineClasses(
                Arrays.stream(versions).map(AddedMethods::definitionFrom).toArray(ClassDefinition[]::new));
        System.gc();
    }

    static String declaredNames() {
        return Arrays.stream(Version0.class.getDeclaredMethods()).map(Method::getName).sorted().toList().toString();
    }

    static MethodHandle findFirst() throws ReflectiveOperationException {
        return MethodHandles.lookup().findStatic(Version0.class, "first", MethodType.methodType(int.class));
    }

    static void addedMethodsCanBeCalled() throws Throwable {
        become(Version1.class);
        Check.same("[lambda$supplier$0, run, second, supplier]", declaredNames());
        Method reflected = Version0.class.getDeclaredMethod("second", long.class, int.class);
        MethodHandle handle = MethodHandles.lookup().unreflect(reflected);
        IntSupplier lambda = SUBJECT.supplier();
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < TURNS; i++) {
                Check.equal(22, SUBJECT.run(() -> {}));
                Check.equal(3, lambda.getAsInt());
                Check.equal(i + 1, (int) handle.invokeExact(SUBJECT, 1L, i));
                Check.equal(i + 2, (Integer) reflected.invoke(SUBJECT, 2L, i));
            }
            become(Version1.class);  // The version that added them is no longer current.
        }
    }

    static void callsOfADeletedMethodFail() throws Throwable {
        become(Version0.class);
        Check.same("[first, run, supplier]", declaredNames());
        Method reflected = Version0.class.getDeclaredMethod("first");
        // Since JDK 21, reflection's first call looks the method up by name, which would not find a deleted one.
        if (Release.NUMBER >= 21) Check.equal(1, (Integer) reflected.invoke(null));
        MethodHandle handle = findFirst();
        IntSupplier direct = () -> Version0.first();
        for (int i = 0; i < TURNS; i++) Check.equal(2, direct.getAsInt() + (int) handle.invokeExact());

        Error error = Check.thrown(NoSuchMethodError.class, () -> SUBJECT.run(() -> become(Version1.class)));
        Check.same("'int AddedMethods$Version0.first()'", error.getMessage());
        for (int i = 0; i < TURNS; i++) Check.thrown(NoSuchMethodError.class, direct::getAsInt);
        Check.thrown(NoSuchMethodError.class, () -> Check.equal(1, (int) handle.invokeExact()));
        Throwable cause = Check.thrown(InvocationTargetException.class, () -> reflected.invoke(null)).getCause();
        Check.same(NoSuchMethodError.class, cause.getClass());
        Check.thrown(NoSuchMethodException.class, AddedMethods::findFirst);

        become(Version0.class, Version1.class, Version0.class);  // One call may name a class several times.
        become(Version2.class);
        Check.equal(6, direct.getAsInt());
        Check.equal(6, (int) handle.invokeExact());
        Check.equal(6, (Integer) reflected.invoke(null));
    }

    static void otherModifiersMakeAnotherMethod() throws Throwable {
        become(Version0.class);
        become(Version1.class);
        Check.equal(22, SUBJECT.run(() -> {}));  // This links its call of `second`.
        Check.thrown(UnsupportedOperationException.class, () -> become(Version2.class));
        Check.thrown(NoSuchMethodError.class, () -> SUBJECT.run(() -> {
            become(Version0.class);
            become(Version2.class);
        }));
        Check.equal(36, SUBJECT.run(null));
        Check.same("[first, lambda$supplier$0, run, second, supplier]", declaredNames());
    }

    static void refuses(byte[] file) {
        Check.thrown(UnsupportedOperationException.class,
                () -> TestAgent.instrumentation.redefineClasses(new ClassDefinition(Version0.class, file)));
    }

    static void otherMethodsMustStay() {
        byte[] file = Rewriter.fileOf(Version0.class);
        for (int access : new int[] {Opcodes.ACC_PRIVATE, Opcodes.ACC_STATIC, Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL}) {
            refuses(Rewriter.rewrite(file, next -> {
                next.visitMethod(access | Opcodes.ACC_NATIVE, "added", "()V", null, null);
                return next;
            }));
        }
        refuses(Rewriter.rewrite(file, next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generic, String[] thrown) {
                return name.equals("supplier") ? null : super.visitMethod(access, name, descriptor, generic, thrown);
            }
        }));
    }

    /** It runs in a VM of its own. */
    static void theFlagIsNeeded() {
        refuses(definitionFrom(Version1.class).getDefinitionClassFile());
        refuses(Rewriter.rewrite(Rewriter.fileOf(Version0.class), next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generic, String[] thrown) {
                return name.equals("first") ? null : super.visitMethod(access, name, descriptor, generic, thrown);
            }
        }));
    }

    public static void main(String[] args) throws Throwable {
        if (TestAgent.rerunsWithAgent(AddedMethods.class)) {
            TestAgent.runChild("-XX:-AllowRedefinitionToAddDeleteMethods", "-javaagent:" + TestAgent.writeJar(),
                    "AddedMethods", "without the flag");
        } else if (args.length > 0) {
            theFlagIsNeeded();
        } else {
            addedMethodsCanBeCalled();
            callsOfADeletedMethodFail();
            otherModifiersMakeAnotherMethod();
            otherMethodsMustStay();
        }
    }
}
