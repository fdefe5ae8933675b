import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Goes to the limit that its argument names, and past it. */
public class Extremes {
    private static final String OBJECT = "java/lang/Object";
    private static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
    private static final int DEEPEST = 1008;

    private static final Definer loader = new Definer();

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "depth" -> depth();
            case "full-stack" -> fullStack();
            case "diamonds" -> diamonds();
            case "arrays" -> arrays();
            case "threads" -> threads();
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("passed");
    }

    private static ClassWriter type(int flags, String name, String superName, String... interfaces) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, flags, name, null, superName, interfaces);
        return writer;
    }

    private static Class<?> defineClassAt(int depth) {
        return loader.define(type(ACC_PUBLIC, "C" + depth, depth == 1 ? OBJECT : "C" + (depth - 1)).toByteArray());
    }

    private static Class<?> defineChain(int length) {
        for (int depth = 1; depth < length; depth++) defineClassAt(depth);
        return defineClassAt(length);
    }

    private static void depth() throws Exception {
        Class<?> deepest = defineChain(DEEPEST);
        Check.that(Class.forName("C1", true, loader).isAssignableFrom(Class.forName(deepest.getName(), true, loader)),
                "the deepest class extends the first");
        Check.same("C1009 has more than 1000 supertypes",
                Check.thrown(LinkageError.class, () -> defineClassAt(DEEPEST + 1)).getMessage());
    }

    /** Runs the action ever further from the end of the stack, until it has room. */
    private static void fromFullStack(Check.Action action) throws Throwable {
        descend(0, action);
    }

    private static void descend(int depth, Check.Action action) throws Throwable {
        try {
            descend(depth + 1, action);
        } catch (StackOverflowError e) {
            if (depth % 256 != 0) throw e;
            action.run();
        }
    }

    private static void fullStack() throws Throwable {
        Class<?> deepest = defineChain(DEEPEST);
        fromFullStack(() -> Check.equal(0, deepest.getDeclaredConstructors().length));
        fromFullStack(() -> Check.same(deepest, Array.newInstance(deepest, 0).getClass().getComponentType()));
        // A class whose superclass could not be initialised has failed for good.
        Check.thrown(NoClassDefFoundError.class, () -> fromFullStack(() -> Class.forName("C1008", true, loader)));
    }

    /** The search for a field passes 2^100 paths through the interfaces before it comes to the superclass. */
    private static void diamonds() throws Exception {
        String[] above = {};
        for (int level = 0; level < 100; level++) {
            String[] names = {"L" + level, "R" + level};
            for (String name : names) loader.define(type(INTERFACE, name, OBJECT, above).toByteArray());
            above = names;
        }
        ClassWriter base = type(ACC_PUBLIC, "Base", OBJECT);
        base.visitField(ACC_STATIC, "answer", "I", null, 42);
        loader.define(base.toByteArray());
        ClassWriter user = type(ACC_PUBLIC, "User", "Base", above);
        MethodVisitor code = user.visitMethod(ACC_PUBLIC | ACC_STATIC, "read", "()I", null, null);
        code.visitFieldInsn(GETSTATIC, "User", "answer", "I");
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        Check.same(42, loader.define(user.toByteArray()).getDeclaredMethod("read").invoke(null));
    }

    private static void arrays() {
        Class<?> element = defineChain(207);
        Class<?> widest = Array.newInstance(element, new int[20]).getClass();
        Check.same("C207 has so many supertypes that an array of it has at most 20 dimensions",
                Check.thrown(LinkageError.class, widest::arrayType).getMessage());
    }

    private static int hot(int value) {
        return value * 3;
    }

    private static void heat() {
        for (int i = 0; i < 1000; i++) Check.equal(3 * i, hot(i));
    }

    /** Needs a cap on the address space. The stacks get smaller until not even a compiler's fits. */
    private static void threads() throws InterruptedException {
        Semaphore release = new Semaphore(0);
        List<Thread> threads = new ArrayList<>();
        for (long stackSize = 256 << 20; stackSize >= 8 << 20;) {
            Thread thread = new Thread(null, release::acquireUninterruptibly, "waiting", stackSize);
            try {
                thread.start();
                threads.add(thread);
            } catch (OutOfMemoryError e) {
                Check.that(e.getMessage().startsWith("unable to create native thread"), e.getMessage());
                stackSize /= 2;
            }
        }
        heat();
        release.release(threads.size());
        for (Thread thread : threads) thread.join();
        heat();
    }
}
