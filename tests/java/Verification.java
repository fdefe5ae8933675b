// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Ill-typed code and malformed class files get the right error, with a message that names the fault. */
public class Verification {
    static final String OBJECT = "java/lang/Object", STRING = "java/lang/String";

    static final int JAVA_17 = 61;

    interface Code extends Consumer<MethodVisitor> {}

    static byte[] build(int version, int flags, Consumer<ClassWriter> members) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(version, flags, "Subject", null, OBJECT, null);
        members.accept(writer);
        return writer.toByteArray();
    }

    static byte[] method(int version, String name, String descriptor, int locals, Code code) {
        return build(version, ACC_PUBLIC, writer -> {
            MethodVisitor m = writer.visitMethod(name.equals("<init>") ? 0 : ACC_STATIC, name, descriptor, null, null);
            code.accept(m);
            m.visitMaxs(4, locals);
        });
    }

    static byte[] wrongReturn() { return method(JAVA_17, "run", "()I", 0, m -> ops(m, ACONST_NULL, ARETURN)); }

    static void ops(MethodVisitor m, int... opcodes) {
        for (int opcode : opcodes) m.visitInsn(opcode);
    }

    static void link(byte[] bytes) { new Definer().define(bytes).getDeclaredConstructors(); }

    static void refused(Class<? extends Error> type, String text, byte[] bytes) {
        String message = Check.thrown(type, () -> link(bytes)).getMessage();
        Check.that(message.contains(text), message + " contains " + text);
    }

    /** Code without branches is as wrong for libverify, which also gets version 50. */
    static void illTyped(String text, Code code) {
        refused(VerifyError.class, text, method(JAVA_17, "run", "()V", 3, code));
        for (int version : new int[] {V1_5, V1_6}) refused(VerifyError.class, "Subject", method(version, "run", "()V", 3, code));
    }

    static void operands() {
        refused(VerifyError.class, "Bad return type", wrongReturn());
        illTyped("Type float (current frame, stack[0]) is not assignable to integer", m -> ops(m, FCONST_0, ICONST_0, IADD, RETURN));
        illTyped("Operand stack underflow", m -> ops(m, POP, RETURN));
        illTyped("Operand stack overflow", m -> ops(m, ICONST_0, LCONST_0, LCONST_0, RETURN));
        illTyped("falls through code end", m -> ops(m, NOP));
        illTyped("Bad type on operand stack", m -> ops(m, LCONST_0, ICONST_0, DUP_X1, RETURN));
        illTyped("Bad type on operand stack", m -> ops(m, LCONST_0, ICONST_0, POP2, RETURN));
        illTyped("in aaload", m -> { ops(m, ICONST_1); m.visitIntInsn(NEWARRAY, T_INT); ops(m, ICONST_0, AALOAD, RETURN); });
        illTyped("Bad local variable type", m -> {
            ops(m, LCONST_0);
            m.visitVarInsn(LSTORE, 0);
            ops(m, ICONST_0);
            m.visitVarInsn(ISTORE, 1);
            m.visitVarInsn(LLOAD, 0);
            ops(m, RETURN);
        });
        illTyped("Local variable table overflow", m -> { ops(m, LCONST_0); m.visitVarInsn(LSTORE, 2); ops(m, RETURN); });
        illTyped("'[I' (current frame, stack[0]) is not assignable to '[Ljava/lang/Object;'", m -> {
            ops(m, ICONST_1);
            m.visitIntInsn(NEWARRAY, T_INT);
            m.visitMethodInsn(INVOKESTATIC, "Subject", "take", "([Ljava/lang/Object;)V", false);
            ops(m, RETURN);
        });
        illTyped("Bad access to protected data", m -> {
            m.visitLdcInsn("s");
            m.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", "()Ljava/lang/Object;", false);
            ops(m, RETURN);
        });
    }

    static void construction() {
        illTyped("uninitialized 0", m -> { m.visitTypeInsn(NEW, "java/lang/Error"); ops(m, ATHROW); });
        illTyped("Call to wrong <init> method", m -> {
            m.visitTypeInsn(NEW, STRING);
            m.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
            ops(m, RETURN);
        });
        refused(VerifyError.class, "must call super() or this()", method(JAVA_17, "<init>", "()V", 1, m -> ops(m, RETURN)));
    }

    static Code jump(Object... locals) {
        return m -> {
            Label target = new Label();
            m.visitJumpInsn(GOTO, target);
            m.visitLabel(target);
            if (locals != null) m.visitFrame(F_FULL, locals.length, locals, 0, null);
            ops(m, RETURN);
        };
    }

    static void stackMaps() {
        String takesString = "(Ljava/lang/String;)V";
        link(method(JAVA_17, "run", takesString, 1, jump("java/lang/Runnable")));
        link(method(V1_6, "run", takesString, 1, jump((Object[]) null)));
        refused(VerifyError.class, "Expecting a stackmap frame at branch target 3", method(V1_7, "run", takesString, 1, jump((Object[]) null)));
        refused(VerifyError.class, "Inconsistent stackmap frames", method(JAVA_17, "run", takesString, 1, jump("java/lang/Integer")));
        refused(NoClassDefFoundError.class, "Absent", method(JAVA_17, "run", takesString, 1, jump("Absent")));
        refused(ClassFormatError.class, "StackMapTable format error", method(JAVA_17, "run", takesString, 1, jump(STRING, INTEGER)));
        refused(VerifyError.class, "at exception handler", method(JAVA_17, "run", takesString, 1, m -> {
            Label start = new Label(), handler = new Label();
            m.visitTryCatchBlock(start, handler, handler, null);
            m.visitLabel(start);
            ops(m, ICONST_0);
            m.visitVarInsn(ISTORE, 0);
            ops(m, RETURN);
            m.visitLabel(handler);
            m.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
            ops(m, ATHROW);
        }));
    }

    static void malformed(String text, int flags, Consumer<ClassWriter> members) {
        refused(ClassFormatError.class, text, build(JAVA_17, flags, members));
    }

    static void format() {
        malformed("Illegal class modifiers", ACC_ABSTRACT | ACC_FINAL, w -> {});
        malformed("Illegal field modifiers", 0, w -> w.visitField(ACC_PUBLIC | ACC_PRIVATE, "x", "I", null, null));
        malformed("Illegal field name \"a.b\"", 0, w -> w.visitField(0, "a.b", "I", null, null));
        malformed("has illegal modifiers", 0, w -> w.visitMethod(ACC_ABSTRACT | ACC_STATIC, "m", "()V", null, null));
        malformed("has illegal signature", 0, w -> w.visitMethod(0, "<init>", "()I", null, null));
        malformed("Duplicate field name \"x\"", 0, w -> {
            for (String name : new String[] {"x", "y", "x"}) w.visitField(0, name, "I", null, null);
        });
        malformed("PermittedSubclasses attribute in final class", ACC_FINAL, w -> Sketch.permitSubclass(w, "Other"));
        refused(NoClassDefFoundError.class, "ACC_MODULE", build(JAVA_17, ACC_MODULE, w -> {}));
        int newest = Release.CLASS_FILE_VERSION;
        refused(UnsupportedClassVersionError.class, "--enable-preview", build(newest | V_PREVIEW, 0, w -> {}));
        refused(UnsupportedClassVersionError.class, "are unsupported", build(newest - 1 | V_PREVIEW, 0, w -> {}));
        refused(UnsupportedClassVersionError.class, "up to " + newest + ".0", build(newest + 1, 0, w -> {}));
        byte[] badText = build(JAVA_17, 0, w -> {});
        badText[13] = (byte) 0x80;
        refused(ClassFormatError.class, "Illegal UTF8 string", badText);
    }

    public static void main(String[] args) {
        operands();
        construction();
        stackMaps();
        format();
    }
}
