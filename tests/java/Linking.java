import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;

/** Initialisation, dispatch, and code that is invalidated while it runs. */
public class Linking {
    static final StringBuilder ORDER = new StringBuilder();

    static int note(String name) { return ORDER.append(name).length(); }

    interface Plain { int P = note("P"); }
    interface WithDefault { int D = note("D"); default int id() { return 1; } }
    static class Parent { static { note("A"); } }
    static class Child extends Parent implements Plain, WithDefault { static { note("B"); } }
    static class Broken { static int value = 1 / (ORDER.length() * 0); }

    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { @Override int sides() { return 4; } }
    static class Factory { static Shape square() { return new Square(); } }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();

    static long sumAcrossClassLoad(int turns) {
        Shape shape = new Shape();
        long sum = 0;
        synchronized (ORDER) {
            for (int i = 0; i < 2 * turns; i++) {
                if (i == turns) shape = Factory.square();
                sum += shape.sides();
            }
        }
        return sum;
    }

    static long sumAcrossRetarget(int turns) throws Throwable {
        long sum = 0;
        for (int i = 0; i < 2 * turns; i++) {
            if (i == turns) SITE.setTarget(MethodHandles.constant(int.class, 2));
            sum += (int) THROUGH_SITE.invokeExact();
        }
        return sum;
    }

    static double many(int a, long b, float c, double d, int e, int f, int g, int h, long i, String j) {
        return a + b + c + d + e + f + g + h + i + j.length();
    }

    static int recurse(int depth) { return recurse(depth + 1) + 1; }

    public static void main(String[] args) throws Throwable {
        Check.equal(1, new Child().id());
        Check.same("ADB", ORDER.toString());
        Check.thrown(ExceptionInInitializerError.class, () -> Broken.value++);
        Check.thrown(NoClassDefFoundError.class, () -> Broken.value++);

        Object matrix = new String[1][1];
        Check.that(matrix instanceof Comparable[][] && matrix instanceof Cloneable[], "arrays are covariant");
        Check.that(!(matrix instanceof Comparable[] || matrix instanceof Number[][]), "an array is no instance of its element's types");

        Check.equal(700_000L, sumAcrossClassLoad(100_000));
        Check.that(!Thread.holdsLock(ORDER), "the rebuilt frame released its lock");
        Check.equal(300_000L, sumAcrossRetarget(100_000));

        MethodHandle many = MethodHandles.lookup().findStatic(Linking.class, "many", MethodType.methodType(double.class,
            int.class, long.class, float.class, double.class, int.class, int.class, int.class, int.class, long.class,
            String.class));
        for (int i = 0; i < 20_000; i++) {
            Check.equal(i + 46.0, (double) many.invokeExact(i, 2L, 3f, 4.0, 5, 6, 7, 8, 9L, "ab"));
        }
        for (int i = 0; i < 3; i++) Check.thrown(StackOverflowError.class, () -> recurse(0));
    }
}
