import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** Writes classes with what javac never makes into the current folder. */
public class AssembledSeeds {
    public static void main(String[] args) throws IOException {
        write("Subroutines", V1_5, code -> {
            Label outer = new Label(), inner = new Label();
            code.visitJumpInsn(JSR, outer);
            code.visitJumpInsn(JSR, inner);
            code.visitInsn(RETURN);
            code.visitLabel(outer);
            code.visitVarInsn(ASTORE, 0);
            code.visitJumpInsn(JSR, inner);
            code.visitVarInsn(RET, 0);
            code.visitLabel(inner);
            code.visitVarInsn(ASTORE, 1);
            code.visitVarInsn(RET, 1);
        });
        write("Constants", V17, code -> {
            Handle handle = new Handle(H_INVOKESTATIC, "Constants", "make", "()J", false);
            code.visitLdcInsn(handle);
            code.visitLdcInsn(Type.getMethodType("(I)V"));
            code.visitInsn(SWAP);
            code.visitLdcInsn(new ConstantDynamic("wide", "J", handle, 1));
            code.visitVarInsn(LSTORE, 290);
            code.visitInsn(ICONST_1);
            code.visitTypeInsn(ANEWARRAY, "[".repeat(254) + "I");
            code.visitInsn(RETURN);
        });
    }

    private static void write(String name, int version, Consumer<MethodVisitor> body) throws IOException {
        ClassWriter type = new ClassWriter(0);
        type.visit(version, ACC_PUBLIC, name, null, "java/lang/Object", null);
        MethodVisitor code = type.visitMethod(ACC_STATIC, "run", "()V", null, null);
        body.accept(code);
        code.visitMaxs(6, 300);
        Files.write(Path.of(name + ".class"), type.toByteArray());
    }
}
