// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** A reference resolves the same way for all threads and for ever, and a failure holds on to no memory. */
public class RememberedFailures {
    static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "RememberedFailures", "bootstrap",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/Object;", false);
    static final Semaphore slowHasBegun = new Semaphore(0), fastHasEnded = new Semaphore(0);
    static Thread slow;
    static boolean slowSucceeds;

    /** The slow thread begins first and ends last. One of the two fails. */
    static void attempt() {
        boolean isSlow = Thread.currentThread() == slow;
        if (isSlow) {
            slowHasBegun.release();
            fastHasEnded.acquireUninterruptibly();
        }
        if (isSlow != slowSucceeds) throw new LinkageError("refused");
    }

    public static Object bootstrap(MethodHandles.Lookup lookup, String name, Object type) {
        attempt();
        return type == Object.class ? name : new ConstantCallSite(MethodHandles.constant(Object.class, name));
    }

    static class Loader extends ClassLoader {
        static { registerAsParallelCapable(); }

        Class<?> define(String name, String parent, Consumer<MethodVisitor> push) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(V11, ACC_PUBLIC, name, null, parent, null);
            writer.newUTF8("ballast".repeat(1000));
            MethodVisitor m = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "get", "()Ljava/lang/Object;", null, null);
            push.accept(m);
            m.visitInsn(ARETURN);
            m.visitMaxs(0, 0);
            byte[] bytes = writer.toByteArray();
            return defineClass(null, bytes, 0, bytes.length);
        }

        Class<?> define(String name, String parent) { return define(name, parent, m -> m.visitInsn(ACONST_NULL)); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.equals("Contested")) return super.loadClass(name, resolve);
            attempt();
            return define(name, "java/lang/Object");
        }
    }

    static Callable<Boolean> resolver(Consumer<MethodVisitor> push) throws NoSuchMethodException {
        Method get = new Loader().define("User", "java/lang/Object", push).getMethod("get");
        return () -> {
            try {
                return get.invoke(null) != null;
            } catch (InvocationTargetException e) {
                Check.that(e.getCause() instanceof LinkageError, e.getCause() + " is a LinkageError");
                return false;
            }
        };
    }

    static void firstToEndDecides(Consumer<MethodVisitor> push) throws Exception {
        for (boolean fastSucceeds : new boolean[] {true, false}) {
            Callable<Boolean> resolves = resolver(push);
            FutureTask<Boolean> slowOutcome = new FutureTask<>(resolves);
            slowSucceeds = !fastSucceeds;
            slow = new Thread(slowOutcome);
            slow.setDaemon(true);
            slow.start();
            slowHasBegun.acquire();
            Check.same(fastSucceeds, resolves.call());
            fastHasEnded.release();
            Check.same(fastSucceeds, slowOutcome.get());
            Check.same(fastSucceeds, resolves.call());
        }
    }

    static class Broken { static int value = Integer.parseInt("none"); }

    public static class Guest implements Consumer<Runnable> {
        @Override public void accept(Runnable action) { action.run(); }
    }

    static WeakReference<ClassLoader> runAsGuest(Runnable action) throws ReflectiveOperationException {
        Definer loader = new Definer(Guest.class);
        loader.<Consumer<Runnable>>instantiate(Guest.class).accept(action);
        return new WeakReference<>(loader);
    }

    static void callersAreNotKept() throws Exception {
        Callable<Boolean> missing = resolver(m -> m.visitLdcInsn(Type.getObjectType("Missing")));
        FutureTask<Boolean> first = new FutureTask<>(missing);
        ClassLifetimes.awaitCollection(runAsGuest(first), "the caller of a failed resolution");
        Check.that(!first.get() && !missing.call(), "it keeps failing");

        Runnable initialize = () -> Check.thrown(ExceptionInInitializerError.class, () -> Broken.value++);
        ClassLifetimes.awaitCollection(runAsGuest(initialize), "the caller of a failed initialiser");
        Throwable cause = Check.thrown(NoClassDefFoundError.class, () -> Broken.value++).getCause();
        Check.same("forInputString", cause.getStackTrace()[0].getMethodName());
    }

    static void failedDefinitionsAreFreed() {
        Loader loader = new Loader();
        loader.define("Taken", "java/lang/Object");
        System.gc();
        long before = ClassProbe.used("Metaspace");
        for (int i = 0; i < 200; i++) {
            Check.thrown(NoClassDefFoundError.class, () -> loader.define("Orphan", "Missing"));
            Check.thrown(IncompatibleClassChangeError.class, () -> loader.define("Heir", "java/lang/String"));
            Check.thrown(LinkageError.class, () -> loader.define("Taken", "java/lang/Object"));
        }
        System.gc();
        long growth = ClassProbe.used("Metaspace") - before;
        Check.that(growth < 1 << 20, "4 MB of refused class files left " + growth + " bytes");
        Check.same(loader, loader.define("Heir", "Taken").getSuperclass().getClassLoader());
    }

    public static void main(String[] args) throws Exception {
        firstToEndDecides(m -> m.visitInvokeDynamicInsn("site", "()Ljava/lang/Object;", BOOTSTRAP));
        firstToEndDecides(m -> m.visitLdcInsn(new ConstantDynamic("constant", "Ljava/lang/Object;", BOOTSTRAP)));
        firstToEndDecides(m -> m.visitLdcInsn(Type.getObjectType("Contested")));
        callersAreNotKept();
        failedDefinitionsAreFreed();
    }
}
