// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED -XX:CompileThresholdScaling=0.05
// Expect: compilation level=3 method=Spinner::spin loop_bci=[0-9]*
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.BiConsumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** The VM collects and exits while threads spin for ever in each shape of loop. A missing poll hangs the test. */
public class SafepointLoops {
    /** Each emits the way back to the label. Local 0 is not zero, and local 1 is an exception. */
    static final List<BiConsumer<MethodVisitor, Label>> BACK_EDGES = List.of(
        (m, top) -> m.visitJumpInsn(GOTO, top),
        (m, top) -> {
            m.visitVarInsn(ILOAD, 0);
            m.visitJumpInsn(IFNE, top);
        },
        (m, top) -> {
            Label out = new Label();
            m.visitVarInsn(ILOAD, 0);
            m.visitTableSwitchInsn(0, 1, out, out, top);
            m.visitLabel(out);
        },
        (m, top) -> {
            Label out = new Label();
            m.visitVarInsn(ILOAD, 0);
            m.visitLookupSwitchInsn(top, new int[] {0}, new Label[] {out});
            m.visitLabel(out);
        },
        (m, top) -> {
            Label handler = new Label(), end = new Label();
            m.visitTryCatchBlock(handler, end, handler, null);
            m.visitVarInsn(ALOAD, 1);
            m.visitLabel(handler);
            m.visitInsn(ATHROW);
            m.visitLabel(end);
        });

    /** A third argument of false skips the loop, so that the method can grow hot before it spins. */
    static Method spinner(BiConsumer<MethodVisitor, Label> backEdge) throws NoSuchMethodException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V11, ACC_PUBLIC, "Spinner", null, "java/lang/Object", null);
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "spin", "(ILjava/lang/Throwable;Z)V", null, null);
        Label top = new Label(), done = new Label();
        m.visitVarInsn(ILOAD, 2);
        m.visitJumpInsn(IFEQ, done);
        m.visitLabel(top);
        backEdge.accept(m, top);
        m.visitLabel(done);
        m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
        return new Definer().define(writer.toByteArray()).getMethod("spin", int.class, Throwable.class, boolean.class);
    }

    static boolean isSpinning(Thread thread) {
        StackTraceElement[] trace = thread.getStackTrace();
        return trace.length > 0 && trace[0].getMethodName().equals("spin");
    }

    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[BACK_EDGES.size()];
        for (int i = 0; i < threads.length; i++) {
            Method spin = spinner(BACK_EDGES.get(i));
            for (int call = 0; call < 30; call++) spin.invoke(null, 1, null, false);
            Check.Action forEver = () -> spin.invoke(null, 1, new Error(), true);
            Thread thread = threads[i] = Racing.start(0, List.of(forEver)).get(0);
            while (!isSpinning(thread)) Thread.sleep(1);
            for (int look = 0; look < 3; look++) {
                Thread.sleep(20);
                System.gc();
            }
            Check.that(isSpinning(thread), "it still spins");
            if (Release.CAN_SUSPEND) thread.suspend();  // Leaves the processors to the next loop.
        }
        if (Release.CAN_SUSPEND) {
            for (Thread thread : threads) thread.resume();
        }
        System.exit(0);
    }
}
