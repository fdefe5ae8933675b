// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** A frame that moves to compiled code at a loop keeps its locks, however many the frames before it held there. */
public class LoopEntryLocks {
    static final int OBJECT = 0, LOCKS = 1, TURNS = 2, LEFT = 3;

    static void repeat(MethodVisitor code, int countLocal, Runnable body) {
        Label top = new Label(), past = new Label();
        code.visitVarInsn(ILOAD, countLocal);
        code.visitVarInsn(ISTORE, LEFT);
        code.visitLabel(top);
        code.visitVarInsn(ILOAD, LEFT);
        code.visitJumpInsn(IFLE, past);
        body.run();
        code.visitIincInsn(LEFT, -1);
        code.visitJumpInsn(GOTO, top);
        code.visitLabel(past);
    }

    static void onObject(MethodVisitor code, int opcode) {
        code.visitVarInsn(ALOAD, OBJECT);
        code.visitInsn(opcode);
    }

    /** Builds {@code run(object, locks, turns)}: it locks that often, loops, unlocks, and says if it held the lock. */
    static Method build() throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_PUBLIC, "Locker", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "(Ljava/lang/Object;II)Z", null, null);
        repeat(code, LOCKS, () -> onObject(code, MONITORENTER));
        repeat(code, TURNS, () -> code.visitInsn(NOP));
        code.visitVarInsn(ALOAD, OBJECT);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Thread", "holdsLock", "(Ljava/lang/Object;)Z", false);
        repeat(code, LOCKS, () -> onObject(code, MONITOREXIT));
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        return new Definer().define(writer.toByteArray()).getMethod("run", Object.class, int.class, int.class);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int first = 0; first < 3; first++) {
            Method run = build();
            for (int call = 0; call < 9; call++) {
                Object object = new Object();
                int locks = (first + call) % 3;
                Check.same(locks > 0, run.invoke(null, object, locks, 200_000));
                Check.that(!Thread.holdsLock(object), "the lock is released");
            }
        }
    }
}
