import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import sun.misc.Unsafe;

/** Bytecode, Unsafe, cloning and the collector agree on where each field is. The launcher's tests vary the layout. */
public class FieldLayouts {
    static class Base implements Cloneable {
        byte flag;
        Object link;

        Base copy() throws CloneNotSupportedException { return (Base) clone(); }
    }

    static class Middle extends Base {
        long wide;
        Object other;
        short half;
    }

    static final class Leaf extends Middle {
        static byte sharedFlag;
        static Object shared;
        int count;
        boolean isSet;
        Object last;
        double real;
    }

    static final Unsafe UNSAFE = (Unsafe) read(Unsafe.class, "theUnsafe");
    static final long FLAG = offset(Base.class, "flag"), LINK = offset(Base.class, "link"),
            WIDE = offset(Middle.class, "wide"), OTHER = offset(Middle.class, "other"), HALF = offset(Middle.class, "half"),
            COUNT = offset(Leaf.class, "count"), IS_SET = offset(Leaf.class, "isSet"), LAST = offset(Leaf.class, "last"),
            REAL = offset(Leaf.class, "real");

    static Field field(Class<?> holder, String name) {
        try {
            return holder.getDeclaredField(name);
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    static Object read(Class<?> holder, String name) {
        Field field = field(holder, name);
        field.setAccessible(true);
        try {
            return field.get(null);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    static long offset(Class<?> holder, String name) { return UNSAFE.objectFieldOffset(field(holder, name)); }

    static void fieldsAreAlignedAndApart() {
        BitSet used = new BitSet();
        used.set(0, 8);
        for (Class<?> holder : List.of(Base.class, Middle.class, Leaf.class)) {
            for (Field field : holder.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers())) continue;
                int start = (int) UNSAFE.objectFieldOffset(field), size = UNSAFE.arrayIndexScale(field.getType().arrayType());
                Check.that(start % size == 0 && used.get(start, start + size).isEmpty(), field + " has its own place");
                used.set(start, start + size);
            }
        }
    }

    static Leaf byBytecode(int i, Object value) {
        Leaf leaf = new Leaf();
        leaf.flag = (byte) i;
        leaf.link = value;
        leaf.wide = -i;
        leaf.other = leaf;
        leaf.half = (short) ~i;
        leaf.count = i;
        leaf.isSet = true;
        leaf.last = "last";
        leaf.real = i / 2.0;
        return leaf;
    }

    static Leaf byUnsafe(int i, Object value) {
        Leaf leaf = new Leaf();
        UNSAFE.putByte(leaf, FLAG, (byte) i);
        UNSAFE.putObject(leaf, LINK, value);
        UNSAFE.putLong(leaf, WIDE, -i);
        UNSAFE.putObject(leaf, OTHER, leaf);
        UNSAFE.putShort(leaf, HALF, (short) ~i);
        UNSAFE.putInt(leaf, COUNT, i);
        UNSAFE.putBoolean(leaf, IS_SET, true);
        UNSAFE.putObject(leaf, LAST, "last");
        UNSAFE.putDouble(leaf, REAL, i / 2.0);
        return leaf;
    }

    static void check(Leaf leaf, int i) {
        Check.that(leaf.flag == (byte) i && leaf.link.equals(i) && leaf.wide == -i && ((Leaf) leaf.other).count == i
                && leaf.half == (short) ~i && leaf.count == i && leaf.isSet && leaf.last == "last" && leaf.real == i / 2.0,
                "bytecode reads what was written");
        Check.that(UNSAFE.getByte(leaf, FLAG) == (byte) i && UNSAFE.getObject(leaf, LINK) == leaf.link
                && UNSAFE.getLong(leaf, WIDE) == -i && UNSAFE.getObject(leaf, OTHER) == leaf.other
                && UNSAFE.getShort(leaf, HALF) == (short) ~i && UNSAFE.getInt(leaf, COUNT) == i
                && UNSAFE.getBoolean(leaf, IS_SET) && UNSAFE.getObject(leaf, LAST) == "last"
                && UNSAFE.getDouble(leaf, REAL) == i / 2.0, "Unsafe reads what was written");
    }

    public static void main(String[] args) throws Exception {
        fieldsAreAlignedAndApart();
        Field shared = field(Leaf.class, "shared");
        List<Leaf> kept = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            Leaf leaf = i % 2 == 0 ? byBytecode(i, i) : byUnsafe(i, i);
            check(leaf, i);
            kept.add(i % 3 == 0 ? (Leaf) leaf.copy() : leaf);
            Leaf.sharedFlag = -1;
            Leaf.shared = leaf;
            if (i % 7000 == 0) System.gc();
            Check.that(UNSAFE.getObject(Leaf.class, UNSAFE.staticFieldOffset(shared)) == leaf, "Unsafe reads a static");
        }
        for (int i = 0; i < kept.size(); i++) check(kept.get(i), i);
    }
}
