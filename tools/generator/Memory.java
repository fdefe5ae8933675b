import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;

/**
 * A block of native memory of the same length as {@link Support#bytes}, and the buffers, handles and addresses through
 * which the programs of grammar/memory.txt reach both.
 */
final class Memory {
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(Support.LENGTH);
    static final long ADDRESS = addressOf(DIRECT);

    // These are not final, so a compiler cannot know whether a buffer is direct until the program tests that.
    static ByteBuffer direct = DIRECT.duplicate().order(LITTLE_ENDIAN), slice = DIRECT.slice(8, Support.LENGTH - 8);
    static ByteBuffer wrapped = ByteBuffer.wrap(Support.bytes);
    static final Region[] REGIONS = {new Region(null, ADDRESS), new Region(null, ADDRESS + 8),
        new Region(Support.bytes, Library.BYTES), new Region(Support.v0, Library.INTS)};

    static final VarHandle SHORT_VIEW = MethodHandles.byteBufferViewVarHandle(short[].class, BIG_ENDIAN);
    static final VarHandle INT_VIEW = MethodHandles.byteBufferViewVarHandle(int[].class, LITTLE_ENDIAN);
    static final VarHandle LONG_VIEW = MethodHandles.byteBufferViewVarHandle(long[].class, BIG_ENDIAN);

    /** A place in memory, in Unsafe's terms: an object and an offset, or null and an address. */
    record Region(Object base, long offset) {}

    private Memory() {}

    static long addressOf(Buffer direct) {
        try {
            long field = Library.UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address"));
            return Library.UNSAFE.getLong(direct, field);
        } catch (NoSuchFieldException e) {
            throw new AssertionError(e);
        }
    }

    static void fill() { Library.UNSAFE.copyMemory(Support.v1, Library.INTS, null, ADDRESS, Support.LENGTH); }

    static long hash() {
        long hash = 0;
        for (int i = 0; i < Support.LENGTH; i += Long.BYTES) hash = hash * 31 + Library.UNSAFE.getLong(ADDRESS + i);
        return hash;
    }
}
