// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:MaxMetaspaceSize=40m
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A redefined class runs its new code on every kind of call, while frames that are running keep the old. */
public class Redefinition {
    static final int FIRST = 1_000_001;

    @Retention(RetentionPolicy.RUNTIME)
    @interface Marked {
        int value();

        String text();
    }

    static class Subject implements IntSupplier {
        static int initializations;
        static Object kept;

        static {
            initializations++;
        }

        @Marked(value = FIRST, text = "marked")
        static int number() {
            return FIRST;
        }

        @Override
        public int getAsInt() {
            return FIRST;
        }

        static IntSupplier lambda() {
            return () -> FIRST;
        }

        /** Its own constant, and what a call gives, both after the action. */
        static int[] around(Check.Action action) throws Throwable {
            action.run();
            System.gc();
            return new int[] {FIRST, number()};
        }

        static Supplier<Object> traces() {
            Throwable thrown = new Throwable();
            StackWalker.StackFrame frame = StackWalker.getInstance().walk(frames -> frames.findFirst().get());
            return () -> frame.getLineNumber() - thrown.getStackTrace()[0].getLineNumber();
        }

        static int lengthOf(int[] array) {
            return array.length;
        }
    }

    static class Heir extends Subject {}

    static void redefine(Class<?> type, byte[] file) throws Exception {
        TestAgent.instrumentation.redefineClasses(new ClassDefinition(type, file));
    }

    static void setNumber(int number) throws Exception {
        redefine(Subject.class, Rewriter.replaceConstant(Rewriter.fileOf(Subject.class), FIRST, number));
    }

    static void everyKindOfCallFollows() throws Throwable {
        Method reflected = Subject.class.getDeclaredMethod("number");
        MethodHandle handle =
                MethodHandles.lookup().findStatic(Subject.class, "number", MethodType.methodType(int.class));
        IntSupplier[] suppliers = {new Subject(), new Heir(), Subject.lambda(), Subject::number};
        for (int number = FIRST; number < FIRST + 3; number++) {
            if (number != FIRST) setNumber(number);
            for (int i = 0; i < 3000; i++) {
                Check.equal(number, Subject.number());
                Check.equal(number, suppliers[i % suppliers.length].getAsInt());
                Check.equal(number, (int) handle.invokeExact());
                Check.equal(number, (Integer) reflected.invoke(null));
            }
        }
        Check.equal(1, Subject.initializations);
    }

    static void runningFramesKeepTheirCode() throws Throwable {
        setNumber(2_000_000);
        Check.same("[2000000, 3000000]", Arrays.toString(Subject.around(() -> setNumber(3_000_000))));
    }

    static volatile boolean isSpinning;

    static void anEndlessLoopSeesTheChange() throws Exception {
        setNumber(4_000_000);
        Thread spinner = new Thread(() -> {
            for (int turns = 0; Subject.number() == 4_000_000; turns++) {
                if (turns == 300_000) isSpinning = true;
            }
        });
        spinner.start();
        while (!isSpinning) Thread.sleep(1);
        setNumber(5_000_000);
        spinner.join();
    }

    static void annotationsOfOldAndNewReflectionObjects() throws Exception {
        setNumber(6_000_000);
        Method earlier = Subject.class.getDeclaredMethod("number");
        redefine(Subject.class, Rewriter.fileOf(Subject.class));
        System.gc();
        Check.equal(6_000_000, earlier.getAnnotation(Marked.class).value());
        Check.same("marked", earlier.getAnnotation(Marked.class).text());
        Check.equal(FIRST, Subject.class.getDeclaredMethod("number").getAnnotation(Marked.class).value());
    }

    static long fullCollections() {
        return ManagementFactory.getGarbageCollectorMXBeans().get(1).getCollectionCount();
    }

    /** Far more versions than fit the metaspace, of which the traces keep the first. */
    static void oldVersionsAreFreed() throws Exception {
        setNumber(7_000_000);
        Supplier<Object> traces = Subject.traces();
        byte[] large = Rewriter.replaceConstant(Rewriter.fileOf(Subject.class), "marked", "x".repeat(60_000));
        long before = fullCollections();
        for (int i = 0; i < 1500; i++) redefine(Subject.class, large);
        Check.that(fullCollections() - before < 100, "one collection frees many versions");
        Check.same(1, traces.get());
    }

    static int lend(int length) {
        return Subject.lengthOf(new int[length & 3]);
    }

    /** The caller may have removed its array, or put it on the stack, as the first version does not keep it. */
    static void anArgumentBeginsToEscape() throws Exception {
        for (int i = 0; i < 50_000; i++) Check.equal(i & 3, lend(i));
        redefine(Subject.class, changeMethod(Subject.class, "lengthOf", code -> {
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitFieldInsn(Opcodes.PUTSTATIC, "Redefinition$Subject", "kept", "Ljava/lang/Object;");
        }));
        lend(2);
        System.gc();
        Check.equal(2, ((int[]) Subject.kept).length);
    }

    static byte[] changeMethod(Class<?> type, String wanted, Consumer<MethodVisitor> prologue) {
        return Rewriter.rewrite(Rewriter.fileOf(type), next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generic, String[] thrown) {
                MethodVisitor code = super.visitMethod(access, name, descriptor, generic, thrown);
                if (name.equals(wanted)) prologue.accept(code);
                return code;
            }
        });
    }

    static void aFailureChangesNothing() throws Exception {
        setNumber(8_000_000);
        byte[] file = Rewriter.fileOf(Subject.class);
        byte[] withField = Rewriter.rewrite(file, next -> {
            next.visitField(0, "added", "I", null, null);
            return next;
        });
        byte[] withMethod = Rewriter.rewrite(file, next -> {
            next.visitMethod(Opcodes.ACC_NATIVE, "added", "()V", null, null);
            return next;
        });
        Check.thrown(UnsupportedOperationException.class, () -> redefine(Subject.class, withField));
        Check.thrown(UnsupportedOperationException.class, () -> redefine(Subject.class, withMethod));
        Check.thrown(ClassFormatError.class, () -> redefine(Subject.class, Arrays.copyOf(file, 100)));
        Check.thrown(VerifyError.class, () ->
                redefine(Subject.class, changeMethod(Subject.class, "number", code -> code.visitInsn(Opcodes.ARETURN))));
        Check.thrown(NoClassDefFoundError.class, () -> TestAgent.instrumentation.redefineClasses(
                new ClassDefinition(Subject.class, file), new ClassDefinition(Heir.class, file)));
        Check.equal(8_000_000, Subject.number());
    }

    record Box(List<String> items) {}

    static void aRecordKeepsItsComponents() throws Exception {
        byte[] file = Rewriter.fileOf(Box.class);
        redefine(Box.class, Rewriter.rewrite(file, next -> next));
        String text = new String(file, ISO_8859_1).replace("<Ljava/lang/String;>", "<Ljava/lang/Object;>");
        Check.thrown(UnsupportedOperationException.class, () -> redefine(Box.class, text.getBytes(ISO_8859_1)));
    }

    /** Integer.reverseBytes is an intrinsic, and Object has methods that the VM replaces. */
    static void theJdksOwnClasses() throws Exception {
        for (int i = 0; i < 20_000; i++) Check.equal(i, Integer.reverseBytes(Integer.reverseBytes(i)));
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override
            public byte[] transform(
                    ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] file) {
                if (redefined != Integer.class) return null;
                return changeMethod(Integer.class, "reverseBytes", code -> {
                    code.visitInsn(Opcodes.ICONST_1);
                    code.visitVarInsn(Opcodes.ISTORE, 0);
                });
            }
        };
        TestAgent.instrumentation.addTransformer(transformer, true);
        TestAgent.instrumentation.retransformClasses(Integer.class, Object.class, String.class, Thread.class);
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += Integer.reverseBytes(i);
        TestAgent.instrumentation.removeTransformer(transformer);
        TestAgent.instrumentation.retransformClasses(Integer.class);
        Check.equal(20_000L << 24, sum);
        Check.equal(2 << 24, Integer.reverseBytes(2));
        Object object = new Object();
        Check.equal(System.identityHashCode(object), object.hashCode());
    }

    public static void main(String[] args) throws Throwable {
        if (TestAgent.rerunsWithAgent(Redefinition.class)) return;
        everyKindOfCallFollows();
        runningFramesKeepTheirCode();
        anEndlessLoopSeesTheChange();
        annotationsOfOldAndNewReflectionObjects();
        oldVersionsAreFreed();
        anArgumentBeginsToEscape();
        aFailureChangesNothing();
        aRecordKeepsItsComponents();
        theJdksOwnClasses();
    }
}
