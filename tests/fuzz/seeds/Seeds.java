import java.io.Serializable;
import java.util.AbstractList;
import java.util.function.Supplier;

/** Small classes that together hold every kind of instruction, frame and attribute that javac makes. */
public class Seeds {
    static class Numbers {
        static final long WIDE = 1L << 40;
        static final String TEXT = "\0\u00e9\u20ac";

        static double mix(int i, long l, float f, double d) {
            i = -(i + 1) * 300 / 70000 % 5 << 1 >> 2 >>> 3 & (byte) l | (char) f ^ (short) d;
            l = -(l + WIDE) * i / (long) f % (long) d << 1 >> 2 >>> 3 & 1 | l ^ 7;
            f = -(f + i) * l / (float) d % 2.5f;
            i += 1000;
            return l < 0 || f > 1 || d <= f ? -(d + i) * l / f % 0.1 : 0;
        }
    }

    static class Arrays {
        long total;

        Object shuffle(boolean[] z, byte[] b, char[] c, short[] s, int[] i, long[] l, float[] f, double[] d) {
            z[0] = b[0]++ < c[0]++ + s[0]++ + i[0]++ + l[0]++ + f[0]++ + d[0]++ + total++;
            String[][] rows = z[1] ? new String[2][3] : new String[i.length][];
            rows[0][0] = rows[1][1];
            return rows instanceof Object[][] ? (Serializable[]) rows : new int[1];
        }
    }

    static class Control {
        synchronized int choose(int key, Object lock) {
            switch (key) {
                case 1, 2, 3 -> key++;
                default -> key--;
            }
            for (long turn = 0; turn < 9; turn++) {
                try {
                    synchronized (lock) {
                        if (lock == null) throw new Error();
                    }
                } catch (IllegalStateException | Error e) {
                    return switch (key) { case -5 -> 1; case 9000 -> 2; default -> 3; };
                } finally {
                    key ^= 1;
                }
            }
            return key;
        }
    }

    class Inheriting extends AbstractList<Object> implements Shape, Cloneable {
        Inheriting(boolean first) {
            this(new StringBuilder(first ? "a" : "b"));
        }

        Inheriting(Object unused) {}

        public Object get(int index) {
            try {
                return index == 0 ? new int[0].clone() : index == 1 ? super.clone() : Seeds.this;
            } catch (CloneNotSupportedException e) {
                return new Inheriting(index > modCount++).modCount;
            }
        }

        public int size() {
            return Shape.super.corners() + ((Shape) this).corners();
        }
    }

    interface Shape {
        @Deprecated(since = "1")
        default int corners() {
            Supplier<String> text = () -> "at " + this + Shape.class;
            return text.get().length();
        }
    }

    sealed interface Sum permits Pair {}

    record Pair<T>(T first, @Deprecated double second) implements Sum {}
}
