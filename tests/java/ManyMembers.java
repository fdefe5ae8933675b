// Flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Each of the many fields, bootstrap methods and nested classes of one class is found. */
public class ManyMembers {
    static final int COUNT = 2000;

    public static int square(MethodHandles.Lookup lookup, String name, Class<?> type, int root) { return root * root; }

    /** Two fields of different types share each name. Field i gets the square of i, from a bootstrap method. */
    static byte[] wideClass() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "Wide", null, "java/lang/Object", null);
        Handle square = new Handle(H_INVOKESTATIC, "ManyMembers", "square",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;I)I", false);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        for (int i = 0; i < COUNT; i++) {
            writer.visitField(ACC_PUBLIC | ACC_STATIC, "f" + i, "J", null, (long) -i);
            writer.visitField(ACC_PUBLIC | ACC_STATIC, "f" + i, "I", null, null);
            code.visitLdcInsn(new ConstantDynamic("_", "I", square, i));
            code.visitFieldInsn(PUTSTATIC, "Wide", "f" + i, "I");
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    static byte[] sealedOuter(int members) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "Outer", null, "java/lang/Object", null);
        for (int i = 0; i < members; i++) {
            writer.visitNestMember("Outer$N" + i);
            Sketch.permitSubclass(writer, "Outer$N" + i);
            writer.visitInnerClass("Outer$N" + i, "Outer", "N" + i, ACC_STATIC);
        }
        return writer.toByteArray();
    }

    static byte[] nested(int number, String superName) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_FINAL, "Outer$N" + number, null, superName, null);
        writer.visitNestHost("Outer");
        writer.visitInnerClass("Outer$N" + number, "Outer", "N" + number, ACC_STATIC);
        return writer.toByteArray();
    }

    static void onlyListedClassesBelong(int members) {
        Definer definer = new Definer();
        Class<?> outer = definer.define(sealedOuter(members));
        for (int i = 0; i < members; i++) {
            Class<?> member = definer.define(nested(i, "Outer"));
            Check.same(outer, member.getNestHost());
            Check.same(outer, member.getDeclaringClass());
        }
        Check.thrown(IncompatibleClassChangeError.class, () -> definer.define(nested(members, "Outer")));
        Class<?> stranger = definer.define(nested(members + 1, "java/lang/Object"));
        Check.same(stranger, stranger.getNestHost());
        Check.thrown(IncompatibleClassChangeError.class, stranger::getDeclaringClass);
    }

    public static void main(String[] args) throws Throwable {
        onlyListedClassesBelong(300);
        ClassLoadingMXBean bean = ManagementFactory.getClassLoadingMXBean();
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> wide = lookup.defineClass(wideClass());
        for (int i = 0; i < COUNT; i += 7) {
            Check.equal(i * i, (int) lookup.findStaticGetter(wide, "f" + i, int.class).invokeExact());
            Check.equal(-i, (long) lookup.findStaticGetter(wide, "f" + i, long.class).invokeExact());
        }
        Check.thrown(NoSuchFieldException.class, () -> lookup.findStaticGetter(wide, "f1", byte.class));
        Check.thrown(NoSuchFieldException.class, () -> lookup.findStaticGetter(wide, "g", int.class));

        byte[] bytes = wideClass();
        Definer definer = new Definer();
        new Definer().define(bytes);
        long before = bean.getTotalLoadedClassCount();
        definer.define(bytes);
        Check.equal(before + 1, bean.getTotalLoadedClassCount());
    }
}
