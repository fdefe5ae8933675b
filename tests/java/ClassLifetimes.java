// Flags: -XX:MaxMetaspaceSize=20m -XX:+VerifyHeap
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** What keeps a class loaded and what does not, the limit on metadata, and loader constraints. */
public class ClassLifetimes {
    public abstract static class Base {
        public abstract int value();
        public Object fail() { return null; }
    }

    public static class Plugin extends Base {
        @Override public int value() { return 7; }
        @Override public Object fail() { return new Error(); }
        public static boolean isCollected(WeakReference<?> reference) { System.gc(); return reference.get() == null; }
    }

    public static class Successor extends Base {
        @Override public int value() { return 9; }
    }

    interface Holder { Object hold(Base plugin) throws Throwable; }

    static Object held;

    static WeakReference<ClassLoader> load(Holder holder) throws Throwable {
        Definer loader = new Definer(Plugin.class);
        held = holder.hold(loader.instantiate(Plugin.class));
        return new WeakReference<>(loader);
    }

    static void keptBy(String what, Holder holder) throws Throwable {
        WeakReference<ClassLoader> loader = load(holder);
        System.gc();
        Check.that(loader.get() != null, what + " keeps its loader");
        if (held instanceof Throwable thrown) Check.same("fail", thrown.getStackTrace()[0].getMethodName());
        held = null;
        awaitCollection(loader, "the loader of " + what);
    }

    /** A compilation in progress may hold it for a while. */
    static void awaitCollection(Reference<?> reference, String what) throws InterruptedException {
        for (int i = 0; i < 200 && !reference.refersTo(null); i++) {
            System.gc();
            if (!reference.refersTo(null)) Thread.sleep(50);
        }
        Check.that(reference.refersTo(null), what + " is collected");
    }

    static int valueOf(Base base) { return base.value(); }

    static Object heat(Base base, int expected) {
        for (int i = 0; i < 5000; i++) Check.equal(expected, valueOf(base));
        return base;
    }

    static WeakReference<Class<?>> hidden(MethodHandles.Lookup.ClassOption... options) throws Exception {
        Class<?> type = MethodHandles.lookup().defineHiddenClass(Definer.bytesOf(Plugin.class), true, options).lookupClass();
        return new WeakReference<>(type);
    }

    static void lifetimes() throws Throwable {
        keptBy("an instance", plugin -> plugin);
        keptBy("a mirror", Object::getClass);
        keptBy("an empty array", plugin -> Array.newInstance(plugin.getClass(), 0, 0));
        keptBy("a backtrace", Base::fail);
        keptBy("a hot instance", plugin -> heat(plugin, 7));
        // The profile, the assumptions and the code of valueOf named the last class, whose memory this one may take.
        heat(new Definer(Successor.class).instantiate(Successor.class), 9);
        awaitCollection(hidden(), "a weak hidden class");
        WeakReference<Class<?>> strong = hidden(MethodHandles.Lookup.ClassOption.STRONG);
        System.gc();
        Check.that(strong.get() != null, "a strong hidden class lives with its loader");

        WeakReference<ClassLoader> loader = load(plugin -> MethodHandles.publicLookup()
                .findStatic(plugin.getClass(), "isCollected", MethodType.methodType(boolean.class, WeakReference.class)));
        Check.that(!(boolean) ((MethodHandle) held).invokeExact(loader), "a method handle keeps its loader");
    }

    static void metadataLimit() {
        byte[] bytes = Definer.bytesOf(ClassLifetimes.class);
        List<Class<?>> hoard = new ArrayList<>();
        OutOfMemoryError error = Check.thrown(OutOfMemoryError.class, () -> {
            while (true) hoard.add(new Definer().define(bytes));
        });
        int fitting = hoard.size();
        hoard.clear();
        Check.same("Metaspace", error.getMessage());
        for (int i = 0; i < 2 * fitting; i++) new Definer().define(bytes);
    }

    public static class Token {}

    public static class Issuer {
        public static Token last;
        public static Token issue() { return null; }
        public void accept(Token token) {}
    }

    public static class Caller implements Runnable { @Override public void run() { Issuer.issue(); } }
    public static class Reader implements Runnable { @Override public void run() { Issuer.last = null; } }
    public static class Overrider extends Issuer { @Override public void accept(Token token) {} }

    static void violates(String text, Check.Action action) {
        String message = Check.thrown(LinkageError.class, action).getMessage();
        Check.that(message.startsWith("loader constraint violation") && message.contains(text), message);
    }

    static Definer withOwnToken(Class<?> user) throws Exception {
        Definer loader = new Definer(user, Token.class);
        loader.loadClass(Token.class.getName());
        return loader;
    }

    static void constraints() throws Exception {
        violates("resolving method", withOwnToken(Caller.class).<Runnable>instantiate(Caller.class)::run);
        violates("resolving field", withOwnToken(Reader.class).<Runnable>instantiate(Reader.class)::run);
        violates("selecting", () -> withOwnToken(Overrider.class).instantiate(Overrider.class));
        Definer late = new Definer(Caller.class, Token.class);
        late.<Runnable>instantiate(Caller.class).run();
        violates("wants to load", () -> late.loadClass(Token.class.getName()));

        // A public lookup speaks for no loader, so it may see a Token of each.
        for (int i = 0; i < 2; i++) {
            Definer own = withOwnToken(Issuer.class);
            MethodType type = MethodType.methodType(own.loadClass(Token.class.getName()));
            Check.same(type, MethodHandles.publicLookup().findStatic(own.loadClass(Issuer.class.getName()), "issue", type).type());
            held = own;
        }
    }

    public static void main(String[] args) throws Throwable {
        lifetimes();
        constraints();
        metadataLimit();
    }
}
