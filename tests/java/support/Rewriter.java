import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import jdk.internal.org.objectweb.asm.AnnotationVisitor;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Makes changed class files for the tests of agents. Each gets a constant pool of its own, in another order. */
public class Rewriter {
    private static final int MAJOR_VERSION_OFFSET = 6;

    public static byte[] fileOf(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] rewrite(byte[] file, UnaryOperator<ClassVisitor> change) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        for (int i = 0; i < 7; i++) writer.newUTF8("unused " + i);
        // ASM refuses a version newer than it knows, as those of JDK 25's own classes are. The format is the same.
        short version = ByteBuffer.wrap(file).getShort(MAJOR_VERSION_OFFSET);
        new ClassReader(withVersion(file, Math.min(version, Sketch.V17))).accept(change.apply(writer), 0);
        return withVersion(writer.toByteArray(), version);
    }

    private static byte[] withVersion(byte[] file, int major) {
        return ByteBuffer.wrap(file.clone()).putShort(MAJOR_VERSION_OFFSET, (short) major).array();
    }

    /** Replaces a constant wherever a method loads it, and wherever a method's annotation has it. */
    public static byte[] replaceConstant(byte[] file, Object from, Object to) {
        UnaryOperator<Object> replace = value -> from.equals(value) ? to : value;
        return rewrite(file, next -> new ClassVisitor(Opcodes.ASM8, next) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generic, String[] thrown) {
                return new MethodVisitor(api, super.visitMethod(access, name, descriptor, generic, thrown)) {
                    @Override
                    public void visitLdcInsn(Object value) {
                        super.visitLdcInsn(replace.apply(value));
                    }

                    @Override
                    public AnnotationVisitor visitAnnotation(String type, boolean isVisible) {
                        return new AnnotationVisitor(api, super.visitAnnotation(type, isVisible)) {
                            @Override
                            public void visit(String element, Object value) {
                                super.visit(element, replace.apply(value));
                            }
                        };
                    }
                };
            }
        });
    }
}
