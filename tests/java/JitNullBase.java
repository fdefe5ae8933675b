// Flags: -XX:CompileThresholdScaling=0.05 -Xbatch --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitNullBase::*
// Expect: inlining level={3,4} reason=intrinsic method=JitNullBase::{viewed,loaded,added,store,sum} callee=*Unsafe::*
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jdk.internal.misc.Unsafe;

/** An access whose base a test has shown to be null goes to its absolute address. */
public class JitNullBase {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    static int viewed(ByteBuffer buffer) { return buffer.hasArray() ? buffer.array()[0] : (int) INT.get(buffer, 0); }
    static int loaded(Object base, long offset) { return base != null ? -1 : UNSAFE.getInt(base, offset); }
    static int added(Object base, long offset) { return base != null ? -1 : UNSAFE.getAndAddInt(base, offset, 1); }

    static void store(Object base, long offset, int value) {
        if (base == null) UNSAFE.putInt(base, offset, value);
    }

    static int sum(Object base, long offset) {
        int sum = 0;
        for (int i = 0; i < 4; i++) sum += UNSAFE.getByte(base, offset + i);
        return sum;
    }

    public static void main(String[] args) {
        ByteBuffer direct = ByteBuffer.allocateDirect(4).order(ByteOrder.LITTLE_ENDIAN).putInt(0, 42);
        long address = UNSAFE.allocateMemory(4);
        byte[] bytes = {1, 2, 3, 4};
        for (int i = 0; i < 3000; i++) {
            Check.equal(42, viewed(direct));
            store(null, address, i % 100);
            Check.equal(i % 100, added(null, address));
            Check.equal(i % 100 + 1, loaded(null, address));
            Check.equal(i % 100 + 1, sum(null, address));
            Check.equal(10, sum(bytes, sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET));
        }
    }
}
