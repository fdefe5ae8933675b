import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Two generated methods that two threads run at once, with no synchronisation. The outcome differs from run to run, so
 * it cannot go into a checksum. Instead, the threads check that a variable only ever shows a value that one of them
 * could have written.
 *
 * <p>Each type has two legal values besides zero, which differ in every byte. A race may also change their sign, or an
 * integer's bits of {@link #FLAGS}. So a torn write, which mixes parts of both values, is detected, and so are the
 * stale contents of a new object's memory.
 */
public abstract class Race {
    static final long A = 0x1122334455661718L, B = 0x6A5B4C3D2E1F3C2BL;
    static final int FLAGS = 0x40C0;
    static final float FLOAT_A = 1.1f, FLOAT_B = 3e10f;
    static final double DOUBLE_A = 1.1, DOUBLE_B = 3e100;
    /** Long enough for a copy to take the paths that are kept for large ones. */
    static final int LENGTH = 2048;

    static final class Cells {
        short s;
        int i;
        long l;
        float f;
        double d;
        Object o;
    }

    static final Object FIRST = new Object(), SECOND = "second";
    static final short[] shorts = new short[LENGTH];
    static final int[] ints = new int[LENGTH];
    static final long[] longs = new long[LENGTH];
    static final float[] floats = new float[LENGTH];
    static final double[] doubles = new double[LENGTH];
    static final Object[] objects = new Object[LENGTH];
    static final Cells cells = new Cells();
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(Long.BYTES);
    static final long ADDRESS = Memory.addressOf(DIRECT);
    static final VarHandle FLOAT_ELEMENT = MethodHandles.arrayElementVarHandle(float[].class);
    // A race publishes new objects to the other thread through these.
    static Cells fresh = cells;
    static long[] freshLongs = longs;
    static Long freshBox = A;

    private static final int WARMING_TURNS_IN_A_ROUND = 64, MILLISECONDS_IN_A_ROUND = 1;
    private static final Map<Class<?>, Race> entered = new LinkedHashMap<>();
    private static volatile boolean isOver;
    private static volatile String fault;

    abstract void first(int k);
    abstract void second(int k);

    /** Registers a race, which is run once the program's rounds are over. */
    static void enter(Race race) { entered.putIfAbsent(race.getClass(), race); }

    static void runEntered(int rounds) throws InterruptedException {
        for (Race race : entered.values()) race.run(rounds);
        entered.clear();
        if (fault != null) throw new AssertionError("a race saw a value that nobody wrote: " + fault);
    }

    private void run(int rounds) throws InterruptedException {
        for (int k = 0; k < rounds * WARMING_TURNS_IN_A_ROUND; k++) {
            first(k);
            second(k);
            look(k);
        }
        isOver = false;
        Thread[] threads = {new Thread(() -> repeat(true)), new Thread(() -> repeat(false))};
        for (Thread thread : threads) {
            thread.setUncaughtExceptionHandler((ended, e) -> fault = e.toString());
            thread.start();
        }
        Thread.sleep(rounds * MILLISECONDS_IN_A_ROUND);
        isOver = true;
        for (Thread thread : threads) thread.join();
    }

    private void repeat(boolean isFirst) {
        for (int k = 0; !isOver; k++) {
            if (isFirst) first(k);
            else second(k);
            look(k);
        }
    }

    /** Looks at every variable: in an array, at the first element and at one other. */
    static void look(int k) {
        see(fresh);
        see(freshLongs[0]);
        see(freshBox.longValue());
        see(cells);
        see(Library.UNSAFE.getInt(ADDRESS));
        seeElements(0);
        seeElements(k * 37 & LENGTH - 1);
    }

    private static void seeElements(int index) {
        see(shorts[index]);
        see(ints[index]);
        see(longs[index]);
        see(floats[index]);
        see(doubles[index]);
        seeObject(objects[index]);
    }

    static void see(Cells seen) {
        see(seen.s);
        see(seen.i);
        see(seen.l);
        see(seen.f);
        see(seen.d);
        seeObject(seen.o);
    }

    static void see(short value) { seeBits(value, (short) A, (short) B); }
    static void see(int value) { seeBits(value, (int) A, (int) B); }
    static void see(long value) { seeBits(value, A, B); }
    static void seeHalves(short high, char low) { see(high << Short.SIZE | low); }

    static void see(float value) {
        if (value != 0 && Math.abs(value) != FLOAT_A && Math.abs(value) != FLOAT_B) fault = "the float " + value;
    }

    static void see(double value) {
        if (value != 0 && Math.abs(value) != DOUBLE_A && Math.abs(value) != DOUBLE_B) fault = "the double " + value;
    }

    static void seeObject(Object value) {
        if (value != null && value != FIRST && value != SECOND) fault = "a reference";
    }

    private static void seeBits(long value, long a, long b) {
        long rest = value & ~FLAGS;
        if (rest != 0 && rest != (a & ~FLAGS) && rest != (b & ~FLAGS)) fault = "the bits " + Long.toHexString(value);
    }

    /**
     * Fills dead memory with an illegal value, so that a later object which is published before it is cleared shows it.
     */
    static void litter() {
        long[] dead = new long[LENGTH];
        Arrays.fill(dead, -1);
        Support.scratch = dead;
    }

    /** Computes 0 or 1 slowly, by three divisions. The delay gives the other thread time to see a half-done update. */
    static int slowBit(long x) { return (int) (~x / (x >>> 7 | 1) / (x >>> 61 | 1) / (x >>> 59 | 1)) & 1; }
}
