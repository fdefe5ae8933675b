import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;
import java.util.zip.CRC32C;
import sun.misc.Unsafe;

// Expect: compilation level=4 method=TruncatedFile::{sumInts,scatterInts}

/** Touching the lost part of a mapped file throws InternalError, though compiled code may go a little further first. */
public class TruncatedFile {
    static final int SIZE = 1 << 16;
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final int[] table = new int[256];
    static final Unsafe UNSAFE = theUnsafe();
    static double sink;

    static Unsafe theUnsafe() {
        try {
            var field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    // Where the processor has them, level 4 makes a gather and a scatter of these two loops.
    static int sumInts(long address) {
        int sum = 0;
        for (int i = 0; i < 256; i++) sum += UNSAFE.getInt(address + 4L * i);
        return sum;
    }

    static void scatterInts(long address) {
        for (int i = 0; i < 256; i++) UNSAFE.putInt(address + 32L * i, i);
    }

    static void pollForAWhile() {
        for (int i = 0; i < 10; i++) Thread.yield();
    }

    public static void main(String[] args) throws Throwable {
        try (FileChannel file = FileChannel.open(Files.createTempFile("mapped", null), READ, WRITE, DELETE_ON_CLOSE)) {
            ByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).order(ByteOrder.nativeOrder());
            ByteBuffer start = buffer.slice(0, 64);
            ByteBuffer zeroes = ByteBuffer.allocate(64);
            byte[] bytes = new byte[64];
            CRC32C checksum = new CRC32C();
            long address = UNSAFE.getLong(buffer, UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address")));
            List<Check.Action> accesses = List.of(
                    () -> sink += sumInts(address),
                    () -> scatterInts(address),
                    () -> sink += table[buffer.get(5000) & 0xff],
                    () -> sink += buffer.getDouble(8),
                    () -> buffer.putShort(2000, (short) 0x1234),
                    () -> buffer.putInt(3000, 0x12345678),
                    () -> sink += (long) LONGS.getAndAdd(buffer, 4096, 1L),
                    () -> sink += start.mismatch(zeroes),
                    () -> checksum.update(start.duplicate()),
                    () -> buffer.get(128, bytes),
                    () -> buffer.get(128, bytes, 0, 7),
                    () -> buffer.put(128, bytes),
                    () -> buffer.put(128, bytes, 0, 20));
            for (Check.Action access : accesses) {
                for (int i = 0; i < 5000; i++) access.run();
            }

            file.truncate(0);
            for (Check.Action access : accesses) {
                Check.thrown(InternalError.class, () -> {
                    access.run();
                    pollForAWhile();
                });
            }

            file.write(ByteBuffer.wrap(new byte[] {42}), 5000);
            Check.equal(42, buffer.get(5000));
        }
    }
}
