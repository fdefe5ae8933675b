// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** A method is compiled however many of its subroutines can be left without their ret. */
public class Subroutines {
    static final int STEPS = 24, BITS = 1, SUM = 2, ADDRESS = 3, OUTER_ADDRESS = 4;

    enum Exit { EXCEPTION, GOTO, OUTER_RET }

    /** Adds 1 to the sum by way of the ret if the bit is set, and otherwise 100 after leaving early. */
    static void addStep(MethodVisitor code, Exit exit, int bit) {
        Label start = new Label(), subroutine = new Label(), isClear = new Label(), left = new Label();
        Label outer = new Label(), outerRet = new Label(), end = new Label();
        if (exit == Exit.OUTER_RET) {
            code.visitJumpInsn(JSR, outer);
            code.visitJumpInsn(GOTO, end);
            code.visitLabel(outer);
            code.visitVarInsn(ASTORE, OUTER_ADDRESS);
        }
        code.visitLabel(start);
        code.visitJumpInsn(JSR, subroutine);
        code.visitIincInsn(SUM, 1);
        code.visitJumpInsn(GOTO, outerRet);

        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, ADDRESS);
        code.visitVarInsn(ILOAD, BITS);
        code.visitLdcInsn(1 << bit);
        code.visitInsn(IAND);
        code.visitJumpInsn(IFEQ, isClear);
        code.visitVarInsn(RET, ADDRESS);
        code.visitLabel(isClear);
        if (exit == Exit.EXCEPTION) {
            code.visitFieldInsn(GETSTATIC, "Subroutines", "FAILURE", "Ljava/lang/Throwable;");
            code.visitInsn(ATHROW);
            code.visitTryCatchBlock(start, left, left, null);
            code.visitLabel(left);
            code.visitInsn(POP);
        }
        code.visitIincInsn(SUM, 100);
        code.visitLabel(outerRet);
        if (exit == Exit.OUTER_RET) code.visitVarInsn(RET, OUTER_ADDRESS);
        code.visitLabel(end);
    }

    /**
     * Adds 7 to the sum in a subroutine whose inner one starts right after its jsr, and ends with the outer one's ret. In
     * the irreducible loop around them, the compiler cannot tell the return addresses from each other by their values.
     */
    static void addJointReturn(MethodVisitor code) {
        Label top = new Label(), middle = new Label(), outer = new Label(), inner = new Label(), loop = new Label();
        Label past = new Label();
        code.visitVarInsn(ILOAD, BITS);
        code.visitJumpInsn(IFGE, middle);
        code.visitLabel(top);
        code.visitInsn(NOP);
        code.visitLabel(middle);
        code.visitJumpInsn(JSR, outer);
        code.visitJumpInsn(GOTO, past);
        code.visitLabel(outer);
        code.visitVarInsn(ASTORE, OUTER_ADDRESS);
        code.visitLabel(loop);
        code.visitIincInsn(SUM, 7);
        code.visitVarInsn(ILOAD, SUM);
        code.visitJumpInsn(IFLT, loop);
        code.visitJumpInsn(JSR, inner);
        code.visitLabel(inner);
        code.visitVarInsn(ASTORE, ADDRESS);
        code.visitVarInsn(RET, OUTER_ADDRESS);
        code.visitLabel(past);
        code.visitVarInsn(ILOAD, SUM);
        code.visitJumpInsn(IFLT, top);
    }

    public static final Throwable FAILURE = new Throwable();

    static IntUnaryOperator build(Exit exit) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(0);
        String[] interfaces = {"java/util/function/IntUnaryOperator"};
        writer.visit(V1_5, ACC_PUBLIC, "Steps", null, "java/lang/Object", interfaces);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(1, 1);

        code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, SUM);
        for (int bit = 0; bit < STEPS; bit++) addStep(code, exit, bit);
        addJointReturn(code);
        code.visitVarInsn(ILOAD, SUM);
        code.visitInsn(IRETURN);
        code.visitMaxs(2, OUTER_ADDRESS + 3);  // Taking from an empty stack would find these spare locals, and crash.
        return (IntUnaryOperator) new Definer().define(writer.toByteArray()).getConstructor().newInstance();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (Exit exit : Exit.values()) {
            IntUnaryOperator steps = build(exit);
            for (int i = 0; i < 3000; i++) {
                int bits = i * 0x9E3779B1 >>> 32 - STEPS, set = Integer.bitCount(bits);
                Check.equal(set + 100 * (STEPS - set) + 7, steps.applyAsInt(bits));
            }
        }
    }
}
