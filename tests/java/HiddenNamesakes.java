// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// Flags: --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.reflect.ConstantPool;

/** A class is never taken for another that has the same name, as a hidden class and an ordinary one may. */
public class HiddenNamesakes {
    static final String BOX = "HiddenNamesakes$Box", BOX_TYPE = "L" + BOX + ";";

    public static class Box {
        public String text = "ordinary";
    }

    public static Box kept;
    public static Box[] keptArray;

    public static Box newBox() { return new Box(); }

    public static Object textOf(Box box) { return box.text; }

    static Class<?> hide(byte[] bytes) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    }

    static Sketch namesake(int version) {
        return new Sketch(version, ACC_PUBLIC, BOX, Sketch.OBJECT).field(0, "next", "Ljava/lang/Object;");
    }

    /** Both verifiers refuse the code. */
    static void refused(Consumer<MethodVisitor> pushResult) {
        for (int version : new int[] {V1_5, V1_6, Sketch.V17}) {
            Check.thrown(VerifyError.class, () -> hide(namesake(version).runs(pushResult).bytes()));
        }
    }

    static void verifierTellsThemApart() throws Throwable {
        refused(code -> {
            Sketch.make(code, BOX);
            code.visitMethodInsn(INVOKESTATIC, "HiddenNamesakes", "textOf", "(" + BOX_TYPE + ")Ljava/lang/Object;", false);
        });
        refused(code -> {
            code.visitMethodInsn(INVOKESTATIC, "HiddenNamesakes", "newBox", "()" + BOX_TYPE, false);
            code.visitFieldInsn(GETFIELD, BOX, "next", "Ljava/lang/Object;");
        });
        refused(code -> {
            Sketch.make(code, BOX);
            code.visitInsn(DUP);
            code.visitFieldInsn(PUTSTATIC, "HiddenNamesakes", "kept", BOX_TYPE);
        });
        refused(code -> {
            code.visitInsn(ICONST_1);
            code.visitTypeInsn(ANEWARRAY, BOX);
            code.visitInsn(DUP);
            code.visitFieldInsn(PUTSTATIC, "HiddenNamesakes", "keptArray", "[" + BOX_TYPE);
        });
        for (int version : new int[] {V1_5, Sketch.V17}) {
            Class<?> honest = hide(namesake(version).runs(code -> {
                Sketch.make(code, BOX);
                code.visitFieldInsn(GETFIELD, BOX, "next", "Ljava/lang/Object;");
                code.visitInsn(POP);
                code.visitMethodInsn(INVOKESTATIC, "HiddenNamesakes", "newBox", "()" + BOX_TYPE, false);
                code.visitMethodInsn(INVOKESTATIC, "HiddenNamesakes", "textOf", "(" + BOX_TYPE + ")Ljava/lang/Object;", false);
            }).bytes());
            Check.same("ordinary", Sketch.run(honest));
        }
    }

    public static class Parent {}

    /** ASM would share one pool entry between the two names, so the file is patched. */
    static void extendsItsNamesake() throws Throwable {
        String name = Parent.class.getName(), placeholder = "HiddenNamesakes$Xxxxxx";
        String file = new String(Sketch.ofClass(placeholder, name).bytes(), "ISO-8859-1");
        Class<?> child = hide(file.replace(placeholder, name).getBytes("ISO-8859-1"));
        Check.same(name, child.getConstructor().newInstance().getClass().getSuperclass().getName());
    }

    static void loaderCannotAnswerWithAHiddenClass() throws Throwable {
        Class<?> hidden = hide(namesake(Sketch.V17).bytes());
        ClassLoader loader = new ClassLoader() {
            @Override
            protected Class<?> findClass(String name) { return hidden; }
        };
        Check.thrown(ClassNotFoundException.class, () -> Class.forName(hidden.getName().replace('/', '+'), false, loader));
    }

    /** Only the JDK's own loader of this name defines classes that are exempt from verification and access checks. */
    static void loaderCannotPoseAsReflections() throws Throwable {
        String name = "jdk/internal/reflect/DelegatingClassLoader";
        Sketch impostor = Sketch.ofClass(name, "HiddenNamesakes$OpenLoader");
        var loader = (OpenLoader) new Sketch.Loader(impostor).loadClass(name.replace('/', '.')).getConstructor().newInstance();
        Check.thrown(IllegalAccessError.class,
                () -> loader.define(Sketch.ofClass("Accessor", "jdk/internal/reflect/MagicAccessorImpl").bytes()));
    }

    public static class OpenLoader extends Definer {}

    static void poolKnowsItsHiddenClass() throws Throwable {
        Method getPool = Class.class.getDeclaredMethod("getConstantPool");
        getPool.setAccessible(true);
        Class<?> hidden = hide(namesake(Sketch.V17).bytes());
        ConstantPool pool = (ConstantPool) getPool.invoke(hidden);
        int index = 1;
        while (pool.getTagAt(index) != ConstantPool.Tag.CLASS) index++;
        Check.same(hidden, pool.getClassAtIfLoaded(index));
    }

    public static void main(String[] args) throws Throwable {
        verifierTellsThemApart();
        extendsItsNamesake();
        if (Release.HAS_MAGIC_ACCESSORS) loaderCannotPoseAsReflections();
        poolKnowsItsHiddenClass();
        loaderCannotAnswerWithAHiddenClass();
    }
}
