// Flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** The rules of resolution, access and selection that only classes which javac did not write can meet. */
public class ResolutionRules {
    static final String OBJECT = Sketch.OBJECT, GIVES_OBJECT = Sketch.GIVES_OBJECT, SECRET = "Lp/Secret;";
    static final int WARM_UP = 30_000;

    static Handle bootstrap(String holder, String name, String rest) {
        return new Handle(H_INVOKESTATIC, "java/lang/invoke/" + holder, name,
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;" + rest, false);
    }

    static void cannotNameSecret(Consumer<MethodVisitor> pushResult) {
        Sketch open = Sketch.ofClass("p/Open", OBJECT).method(ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, "m", "()" + SECRET, null);
        var loader = new Sketch.Loader(new Sketch(Sketch.V17, 0, "p/Secret", OBJECT), open, Sketch.main(pushResult));
        Check.thrown(IllegalAccessError.class, loader::run);
    }

    static void typesInDescriptorsMustBeAccessible() {
        cannotNameSecret(code -> code.visitLdcInsn(Type.getMethodType("(" + SECRET + ")V")));
        cannotNameSecret(code -> code.visitLdcInsn(Type.getMethodType("()[[" + SECRET)));
        cannotNameSecret(code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, "p/Open", "m", "()" + SECRET, false)));
        cannotNameSecret(code -> code.visitLdcInsn(new ConstantDynamic("n", SECRET,
                bootstrap("ConstantBootstraps", "nullConstant", "Ljava/lang/Class;)Ljava/lang/Object;"))));
        cannotNameSecret(code -> {
            code.visitInsn(ACONST_NULL);
            code.visitInvokeDynamicInsn("n", "(" + SECRET + ")Ljava/lang/String;",
                    bootstrap("StringConcatFactory", "makeConcat", "Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;"));
        });
        cannotNameSecret(code -> {
            code.visitInsn(ACONST_NULL);
            code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invoke", "()" + SECRET, false);
        });
    }

    static void handleFails(Class<? extends LinkageError> error, Handle handle) {
        Check.thrown(error, new Sketch.Loader(Sketch.ofInterface("I").answers(ACC_PUBLIC | ACC_STATIC),
                Sketch.ofClass("A", OBJECT).answers(ACC_PUBLIC | ACC_STATIC), Sketch.main(code -> code.visitLdcInsn(handle)))::run);
    }

    static void handlesResolveAsBytecodesDo() {
        handleFails(IncompatibleClassChangeError.class, new Handle(H_INVOKESTATIC, "I", "m", GIVES_OBJECT, false));
        handleFails(IncompatibleClassChangeError.class, new Handle(H_INVOKESTATIC, "A", "m", GIVES_OBJECT, true));
        handleFails(IncompatibleClassChangeError.class, new Handle(H_INVOKEVIRTUAL, "A", "m", GIVES_OBJECT, false));
        handleFails(NoSuchMethodError.class, new Handle(H_INVOKESTATIC, "A", "m", "()LMissing;", false));
        handleFails(NoSuchFieldError.class, new Handle(H_GETSTATIC, "A", "f", "LMissing;", false));
    }

    static Sketch caller(String name, int opcode, String holder) {
        return Sketch.ofClass(name, OBJECT, "java/util/function/UnaryOperator")
                .method(ACC_PUBLIC, "apply", "(Ljava/lang/Object;)Ljava/lang/Object;", code -> {
                    code.visitVarInsn(ALOAD, 1);
                    code.visitTypeInsn(CHECKCAST, holder);
                    code.visitMethodInsn(opcode, holder, "m", GIVES_OBJECT, opcode == INVOKEINTERFACE);
                    code.visitInsn(ARETURN);
                });
    }

    @SuppressWarnings("unchecked")
    static <T> T make(ClassLoader loader, String name) throws ReflectiveOperationException {
        return (T) loader.loadClass(name).getConstructor().newInstance();
    }

    /** Only invokeinterface refuses a method that is not public, also where a virtual call names an interface's method. */
    static void virtualCallsReachMethodsThatAreNotPublic() throws Throwable {
        var loader = new Sketch.Loader(Sketch.ofInterface("I").answers(ACC_PUBLIC), Sketch.ofClass("A", OBJECT, "I"),
                Sketch.ofClass("B", "A").answers(0), Sketch.ofClass("C", "A").answers(ACC_PROTECTED),
                Sketch.ofClass("D", "A"), Sketch.ofClass("E", "A").answers(ACC_PUBLIC),
                caller("Virtual", INVOKEVIRTUAL, "A"), caller("ByInterface", INVOKEINTERFACE, "I"));
        Object[] receivers = {make(loader, "A"), make(loader, "B"), make(loader, "C"), make(loader, "D"), make(loader, "E")};
        String[] answers = {"I", "B", "C", "I", "E"};
        UnaryOperator<Object> virtual = make(loader, "Virtual"), byInterface = make(loader, "ByInterface");
        MethodHandle handle = MethodHandles.lookup().findVirtual(loader.loadClass("A"), "m", MethodType.genericMethodType(0));
        for (int i = 0; i < WARM_UP; i++) {
            Check.same(answers[i % 5], virtual.apply(receivers[i % 5]));
            Check.same(answers[i % 5], handle.invoke(receivers[i % 5]));
        }
        Check.thrown(IllegalAccessError.class, () -> byInterface.apply(receivers[1]));
        Check.thrown(IllegalAccessError.class, () -> byInterface.apply(receivers[2]));
    }

    static void superCallMeetsConflictingDefaults() {
        Sketch main = Sketch.ofClass("Main", "A").runs(code -> {
            Sketch.make(code, "Main");
            code.visitMethodInsn(INVOKESPECIAL, "A", "m", GIVES_OBJECT, false);
        });
        Sketch viaInterface = Sketch.ofClass("Main", OBJECT, "K").runs(code -> {
            Sketch.make(code, "Main");
            code.visitMethodInsn(INVOKESPECIAL, "K", "m", GIVES_OBJECT, true);
        });
        for (Sketch caller : new Sketch[] {main, viaInterface}) {
            Check.thrown(IncompatibleClassChangeError.class, new Sketch.Loader(Sketch.ofInterface("I").answers(ACC_PUBLIC),
                    Sketch.ofInterface("J").answers(ACC_PUBLIC), Sketch.ofInterface("K", "I", "J"),
                    Sketch.ofClass("A", OBJECT, "I", "J"), caller)::run);
        }
    }

    static void superCallsStayWithDirectSupertypes() throws Exception {
        Sketch top = Sketch.ofInterface("I").answers(ACC_PUBLIC);
        Sketch indirect = Sketch.ofClass("Main", OBJECT, "J")
                .runs(code -> code.visitLdcInsn(new Handle(H_INVOKESPECIAL, "I", "m", GIVES_OBJECT, true)));
        Check.thrown(IncompatibleClassChangeError.class, new Sketch.Loader(top, Sketch.ofInterface("J", "I"), indirect)::run);

        var foreignReceiver = new Sketch.Loader(top, Sketch.ofInterface("Main", "I").runs(code -> {
            Sketch.make(code, OBJECT);
            code.visitMethodInsn(INVOKESPECIAL, "I", "m", GIVES_OBJECT, true);
        }));
        for (int i = 0; i < 300; i++) Check.thrown(IllegalAccessError.class, foreignReceiver::run);
    }

    static Sketch givesT(String name, String parent, int flags) {
        return Sketch.ofClass(name, parent).method(flags, "m", "()LT;", code -> {
            Sketch.make(code, "T");
            code.visitInsn(ARETURN);
        });
    }

    /** Main resolves A.m, but runs B.m, whose loader has another class T. */
    static void superCallConstrainsTheSelectedMethod() throws Exception {
        var top = new Sketch.Loader(Sketch.ofClass("T", OBJECT), givesT("A", OBJECT, ACC_PUBLIC));
        var middle = new Sketch.Loader(top, Sketch.ofClass("T", OBJECT), givesT("B", "A", ACC_PRIVATE));
        Sketch main = Sketch.ofClass("Main", "B").runs(code -> {
            Sketch.make(code, "Main");
            code.visitMethodInsn(INVOKESPECIAL, "A", "m", "()LT;", false);
        });
        var bottom = new Sketch.Loader(middle, main) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                return name.equals("T") ? top.loadClass(name) : super.loadClass(name, resolve);
            }
        };
        Class.forName("T", false, middle);
        Class.forName("T", false, bottom);
        Check.thrown(LinkageError.class, bottom::run);
    }

    static void interfacesGetNoProtectedMembers() {
        Sketch cloner = Sketch.ofInterface("Main").runs(code -> {
            Sketch.make(code, "java/util/ArrayList");
            code.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "clone", GIVES_OBJECT, false);
        });
        Check.thrown(IllegalAccessError.class, new Sketch.Loader(cloner)::run);
    }

    static void loaderCannotAnswerWithAPrimitiveClass() {
        var loader = new Sketch.Loader(Sketch.main(code -> code.visitLdcInsn(Type.getObjectType("int")))) {
            @Override
            protected Class<?> findClass(String name) { return int.class; }
        };
        Check.thrown(NoClassDefFoundError.class, loader::run);
    }

    /** A class that reads its static final field as an IntSupplier, and as a Runnable writes 5 to it through `holder`. */
    static Sketch rewriter(int version, String holder) {
        return new Sketch(version, ACC_PUBLIC, "A", OBJECT, "java/util/function/IntSupplier", "java/lang/Runnable")
                .field(ACC_STATIC | ACC_FINAL, "X", "I")
                .method(ACC_PUBLIC, "getAsInt", "()I", code -> {
                    code.visitFieldInsn(GETSTATIC, "A", "X", "I");
                    code.visitInsn(IRETURN);
                })
                .method(ACC_PUBLIC, "run", "()V", code -> {
                    code.visitInsn(ICONST_5);
                    code.visitFieldInsn(PUTSTATIC, holder, "X", "I");
                    code.visitInsn(RETURN);
                });
    }

    static void oldClassesMayRewriteFinals() throws Exception {
        for (String holder : new String[] {"A", "B"}) {
            IntSupplier reader = make(new Sketch.Loader(rewriter(V1_8, holder), Sketch.ofClass("B", "A")), "A");
            for (int i = 0; i < WARM_UP; i++) Check.equal(0, reader.getAsInt());
            ((Runnable) reader).run();
            Check.equal(5, reader.getAsInt());
        }
        Runnable writer = make(new Sketch.Loader(rewriter(V9, "A")), "A");
        Check.thrown(IllegalAccessError.class, writer::run);
    }

    public static void main(String[] args) throws Throwable {
        typesInDescriptorsMustBeAccessible();
        handlesResolveAsBytecodesDo();
        virtualCallsReachMethodsThatAreNotPublic();
        superCallMeetsConflictingDefaults();
        superCallsStayWithDirectSupertypes();
        superCallConstrainsTheSelectedMethod();
        interfacesGetNoProtectedMembers();
        loaderCannotAnswerWithAPrimitiveClass();
        oldClassesMayRewriteFinals();
    }
}
