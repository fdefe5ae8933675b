import java.util.concurrent.atomic.AtomicReferenceArray;
import sun.misc.Unsafe;

/** Unsafe finds each kind of element, and static fields, where bytecode does. FieldLayouts has the instance fields. */
public class UnsafeElements {
    static final Unsafe U = FieldLayouts.UNSAFE;
    static byte smallStatic;
    static long wideStatic;
    static Object linkStatic;
    static final long SMALL = staticOffset("smallStatic"), WIDE = staticOffset("wideStatic"), LINK = staticOffset("linkStatic");
    static final Object BASE = U.staticFieldBase(FieldLayouts.field(UnsafeElements.class, "wideStatic"));

    static long staticOffset(String name) { return U.staticFieldOffset(FieldLayouts.field(UnsafeElements.class, name)); }

    static long middle(Object array) { return U.arrayBaseOffset(array.getClass()) + U.arrayIndexScale(array.getClass()); }

    /** A plain store and a volatile load, or the other way round, of the second of three elements. */
    static void plainAndVolatile(int i) {
        boolean[] z = new boolean[3];
        byte[] b = new byte[3];
        char[] c = new char[3];
        short[] s = new short[3];
        float[] f = new float[3];
        double[] d = new double[3];
        U.putBoolean(z, middle(z), true);
        U.putByteVolatile(b, middle(b), (byte) -i);
        U.putChar(c, middle(c), (char) -i);
        U.putShortVolatile(s, middle(s), (short) -i);
        U.putFloat(f, middle(f), -i);
        U.putDoubleVolatile(d, middle(d), -i);
        Check.that(z[1] && b[1] == (byte) -i && c[1] == (char) -i && s[1] == (short) -i && f[1] == -i && d[1] == -i,
                "bytecode reads the elements");
        Check.that(U.getBooleanVolatile(z, middle(z)) && U.getByte(b, middle(b)) == b[1]
                && U.getCharVolatile(c, middle(c)) == c[1] && U.getShort(s, middle(s)) == s[1]
                && U.getFloatVolatile(f, middle(f)) == f[1] && U.getDouble(d, middle(d)) == d[1], "Unsafe reads them");
        Check.that(!z[0] && !z[2] && (b[0] | b[2] | c[0] | c[2] | s[0] | s[2]) == 0 && f[0] + f[2] + d[0] + d[2] == 0,
                "their neighbours are untouched");
    }

    static void atomics(int i, Object value) {
        int[] ints = {0, i, 0};
        long[] longs = {0, -i, 0};
        Object[] objects = {null, value, null};
        Check.that(U.compareAndSwapInt(ints, middle(ints), i, 5) && U.getAndAddInt(ints, middle(ints), 2) == 5
                && U.getAndSetLong(longs, middle(longs), 1L << 40) == -i && !U.compareAndSwapLong(longs, middle(longs), 0, 1)
                && U.compareAndSwapObject(objects, middle(objects), value, ints), "atomics find the elements");
        Check.same(new Object[] {new int[] {0, 7, 0}, new long[] {0, 1L << 40, 0}}, new Object[] {objects[1], longs});
        Check.that(objects[0] == null && objects[2] == null, "the neighbours are untouched");

        AtomicReferenceArray<Object> library = new AtomicReferenceArray<>(objects);
        Check.that(library.getAndSet(1, value) == ints && library.get(1) == value && library.get(2) == null, "the JDK agrees");
    }

    static void statics(int i, Object value) {
        U.putByte(BASE, SMALL, (byte) i);
        U.putOrderedLong(BASE, WIDE, -i);
        linkStatic = value;
        Check.that(smallStatic == (byte) i && U.getAndAddLong(BASE, WIDE, 1) == -i && wideStatic == 1 - i
                && U.getAndSetObject(BASE, LINK, null) == value && linkStatic == null, "statics agree");
    }

    public static void main(String[] args) {
        for (int i = 0; i < 3000; i++) {
            plainAndVolatile(i);
            atomics(i, new Object());
            statics(i, new Object());
        }
    }
}
