// Heap and direct byte buffers, views and VarHandles, as a serialiser uses them.
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.concurrent.Callable;

public class Buffers implements Callable<Long> {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private final ByteBuffer heap = ByteBuffer.allocate(1 << 18), direct = ByteBuffer.allocateDirect(1 << 18);

    private static long roundTrip(ByteBuffer buffer, int seed) {
        buffer.clear();
        for (int i = 0; buffer.remaining() >= 15; i++) buffer.putInt(i ^ seed).putLong(i * 31L).putShort((short) i).put((byte) seed);
        buffer.flip();
        long sum = 0;
        while (buffer.hasRemaining()) sum += buffer.getInt() + buffer.getLong() + buffer.getShort() + buffer.get();
        IntBuffer ints = buffer.rewind().asIntBuffer();
        for (int i = 0; i < ints.limit(); i++) sum += ints.get(i);
        return sum;
    }

    @Override
    public Long call() {
        long sum = 0;
        byte[] piece = new byte[48];
        for (int round = 0; round < 20; round++) {
            sum += roundTrip(heap, round) + roundTrip(direct, round);
            for (direct.clear(); direct.remaining() >= piece.length; ) sum += direct.get(piece).position() + piece[7];
            byte[] bytes = heap.array();
            for (int i = 0; i + 8 <= 200_000; i += 8) sum = sum * 31 + (long) LONGS.get(bytes, i);
        }
        return sum;
    }
}
