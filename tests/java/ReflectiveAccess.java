// Flags: --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import jdk.internal.reflect.Reflection;

/** Reflection, member lookup, array copies and stack walks. */
public class ReflectiveAccess {
    sealed interface Shape permits Square {}

    private record Square(@Deprecated int side, List<String> tags) implements Shape {}

    abstract static class Task implements Runnable {}

    @Deprecated(since = "7")
    static double half(double value) {
        if (value < 0) throw new ArithmeticException();
        return value / 2;
    }

    static void classes() {
        Check.same("private static final", Modifier.toString(Square.class.getModifiers()));
        Check.same("private abstract final", Modifier.toString(Square[].class.getModifiers()));
        Check.same(new Class<?>[] {Square.class}, Shape.class.getPermittedSubclasses());
        Check.same(ReflectiveAccess.class, Square.class.getNestHost());
        Check.same("java.util.List<java.lang.String>", Square.class.getRecordComponents()[1].getGenericType().toString());
        Check.same("side", Square.class.getDeclaredConstructors()[0].getParameters()[0].getName());
        Check.same("classes", new Object() {}.getClass().getEnclosingMethod().getName());
        Check.that(!Object.class.isAssignableFrom(int.class), "int is no Object");
    }

    public static class Outer {
        protected static class Member {}

        public static Class<?> local() {
            class Local {}
            return Local.class;
        }
    }

    static Class<?> hiddenCopy(Class<?> type) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(Definer.bytesOf(type), false).lookupClass();
    }

    static void nesting() throws Exception {
        Check.same(Outer.class, Outer.Member.class.getDeclaringClass());
        Check.same(null, Outer.local().getDeclaringClass());
        Class<?> hidden = hiddenCopy(Outer.Member.class);
        Check.same("protected static", Modifier.toString(hidden.getModifiers()));
        Check.same("protected abstract final", Modifier.toString(hidden.arrayType().getModifiers()));
        Check.same(new Class<?>[] {Outer.Member.class}, hiddenCopy(Outer.class).getDeclaredClasses());

        // The outer class means the original, and disowns a copy.
        Check.thrown(IncompatibleClassChangeError.class, hidden::getDeclaringClass);
        for (Class<?> nested : List.of(Outer.Member.class, Outer.local())) {
            Class<?> copy = new Definer().define(Definer.bytesOf(nested));
            Check.thrown(IncompatibleClassChangeError.class, copy::getDeclaringClass);
        }
        Definer both = new Definer(Outer.class, Outer.Member.class);
        Check.same(both.loadClass(Outer.class.getName()), both.loadClass(Outer.Member.class.getName()).getDeclaringClass());
    }

    static int accessFlags(Class<?> type) {
        return Reflection.getClassAccessFlags(type);
    }

    static void arraysHaveNoClassFile() {
        Check.that(Square.class.getProtectionDomain().getCodeSource() != null, "a class has a code source");
        Check.same(null, Square[].class.getProtectionDomain().getCodeSource());
        for (int i = 0; i < 20_000; i++) Check.that(Modifier.isPublic(accessFlags(Outer.Member.class)), "public in its file");
        Check.equal(Modifier.PUBLIC | Modifier.ABSTRACT | Modifier.FINAL, accessFlags(int.class));
        for (Class<?> array : List.of(int[].class, Object[].class, Square[][].class)) Check.equal(0, accessFlags(array));
    }

    static void firstOfTwoFaults() {
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        for (Class<?> element : List.of(void.class, deepest)) {
            Check.thrown(IllegalArgumentException.class, () -> Array.newInstance(element, 1));
            Check.thrown(NegativeArraySizeException.class, () -> Array.newInstance(element, -1));
            Check.thrown(NegativeArraySizeException.class, () -> Array.newInstance(element, 1, -1));
        }
        Check.thrown(NullPointerException.class, () -> Array.newInstance(null, -1));
        Check.thrown(NullPointerException.class, () -> Array.newInstance(null, new int[0]));
        Check.thrown(IllegalArgumentException.class, () -> Array.set(new int[1], 5, null));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> Array.set(new int[1], 5, "text"));
        Check.thrown(ArrayIndexOutOfBoundsException.class, () -> Array.set(new String[1], 5, null));
    }

    static void calls() throws Throwable {
        Method half = ReflectiveAccess.class.getDeclaredMethod("half", double.class);
        Check.same("7", half.getAnnotation(Deprecated.class).since());
        Check.same(32.5, half.invoke(null, 'A'));
        Check.thrown(IllegalArgumentException.class, () -> half.invoke(null, true));
        Check.thrown(IllegalArgumentException.class, () -> half.invoke(null));
        Check.that(Check.thrown(InvocationTargetException.class, () -> half.invoke(null, -1L)).getCause()
                instanceof ArithmeticException, "the cause is kept");

        int[] runs = {0};
        Task task = new Task() {
            public void run() {
                runs[0]++;
            }
        };
        MethodHandles.lookup().findVirtual(Task.class, "run", MethodType.methodType(void.class)).invokeExact(task);
        Check.equal(1, runs[0]);
    }

    static void packages() {
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        List<Package> packages = Arrays.asList(Package.getPackages());
        Check.that(packages.contains(Object.class.getPackage()), "java.lang is listed");
        Check.that(!packages.contains(null), "the package of a boot loader's proxy leaves no gap");
    }

    static void arrays() {
        long[] longs = (long[]) Array.newInstance(long.class, 2);
        Array.setByte(longs, 0, (byte) -3);
        Check.equal(-3.0, Array.getFloat(longs, 0));
        Check.thrown(IllegalArgumentException.class, () -> Array.getInt(longs, 0));
        Check.same(new int[2][3], Array.newInstance(int.class, 2, 3));

        String[] strings = new String[3];
        Check.thrown(ArrayStoreException.class, () -> System.arraycopy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3));
        Check.same(new String[] {"a", null, null}, strings);
        Check.same("arraycopy: last source index 2147483648 out of bounds for long[2]",
                Check.thrown(ArrayIndexOutOfBoundsException.class,
                        () -> System.arraycopy(longs, 1, longs, 0, Integer.MAX_VALUE)).getMessage());
    }

    static long framesBelow(int depth) {
        return depth > 0 ? framesBelow(depth - 1)
                : StackWalker.getInstance().walk(s -> s.filter(f -> f.getMethodName().equals("framesBelow")).count());
    }

    /** After 15 calls the JDK generates an accessor, which must find the proxy's class without asking its loader. */
    static void accessorsFindWhatTheLoaderHides() {
        ClassLoader secretive = new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                if (name.contains("$Proxy")) throw new ClassNotFoundException(name);
                return super.loadClass(name);
            }
        };
        for (int i = 0; i < 40; i++) {
            Object proxy = Proxy.newProxyInstance(secretive, new Class<?>[] {Runnable.class}, (self, m, a) -> "text");
            Check.same("text", proxy.toString());
        }
    }

    public static void main(String[] args) throws Throwable {
        classes();
        nesting();
        arraysHaveNoClassFile();
        firstOfTwoFaults();
        calls();
        accessorsFindWhatTheLoaderHides();
        packages();
        arrays();
        Check.equal(100, framesBelow(99));
    }
}
