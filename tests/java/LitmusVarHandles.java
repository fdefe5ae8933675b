// Flags: -XX:CompileThresholdScaling=0.05 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Litmus*::race*
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.locks.LockSupport;

/** Each access mode and fence of VarHandle gives the order that it promises. */
public class LitmusVarHandles {
    static final int TURNS = Duel.TURNS;
    static final VarHandle X = field("x"), Y = field("y");
    static final VarHandle BOXES = MethodHandles.arrayElementVarHandle(Integer[].class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle VIEW = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(8);

    int x, y, data;
    final Integer[] boxes = {0};
    final byte[] bytes = new byte[2];

    LitmusVarHandles() { DIRECT.putLong(0, 0); }

    static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().findVarHandle(LitmusVarHandles.class, name, int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void raceVolatileField(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { X.setVolatile(s, i); seen[i] = (int) Y.getVolatile(s); }
    }

    static void raceFullFence(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.y = i; VarHandle.fullFence(); seen[i] = s.x; }
    }

    static void raceVolatileElement(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            BOXES.setVolatile(s.boxes, 0, (Integer) i);
            seen[i] = (int) (long) VIEW.getVolatile(DIRECT, 0);
        }
    }

    static void raceSwapInBuffer(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            long previous = (long) VIEW.getAndSet(DIRECT, 0, (long) i);
            seen[i] = (Integer) BOXES.getVolatile(s.boxes, 0) + (int) previous + 1 - i;
        }
    }

    static void raceRelease(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.data = i; X.setRelease(s, i); s.y = i; BOXES.setRelease(s.boxes, 0, (Integer) i); }
    }

    static void raceAcquire(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            int early = s.data | s.y, flag = (int) X.getAcquire(s), data = s.data;
            int box = (Integer) BOXES.getAcquire(s.boxes, 0);
            seen[i] = early | data - flag | s.y - box;
        }
    }

    static void raceStoreFences(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.data = i; VarHandle.storeStoreFence(); s.x = i; VarHandle.releaseFence(); s.y = i; }
    }

    static void raceLoadFences(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            int early = s.data | s.x, y = s.y;
            VarHandle.acquireFence();
            int x = s.x;
            VarHandle.loadLoadFence();
            seen[i] = early | x - y | s.data - x;
        }
    }

    static void raceStoreOpaque(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) X.setOpaque(s, i);
    }

    static void raceLoadOpaque(LitmusVarHandles s, int[] seen) {
        for (int i = 1, last = 0; i <= TURNS; i++) seen[i] = -last + (last = (int) X.getOpaque(s));
    }

    static void raceAwaitOpaque(LitmusVarHandles s, int[] seen) {
        long spins = 0;
        while ((int) X.getOpaque(s) + Math.min(spins++, TURNS) <= TURNS) {}
    }

    static void release(LitmusVarHandles s, int[] seen) {
        LockSupport.parkNanos(100_000);
        X.setOpaque(s, 1);
    }

    /** Only an exchange that succeeds is counted, in `seen[0]`. */
    static void raceUpdate(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            seen[i] = (int) X.getAndAdd(s, 1);
            int expected = (int) Y.getOpaque(s), found = (int) Y.compareAndExchange(s, expected, expected + 1);
            seen[0] += ((found ^ expected) - 1) >>> 31;
        }
    }

    static void raceAddToByte(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) seen[i] = -((byte) BYTES.getAndAdd(s.bytes, 0, (byte) 1) + 1 - i & 0xFF);
    }

    static void raceAddToNeighbour(LitmusVarHandles s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { seen[i] = -(++s.bytes[1] - i & 0xFF); VarHandle.releaseFence(); }
    }

    static Duel<LitmusVarHandles> duel(String name, Duel.Actor<LitmusVarHandles> first, Duel.Actor<LitmusVarHandles> second,
            Duel.Judge<LitmusVarHandles> judge) {
        return new Duel<>(name, LitmusVarHandles::new, first, second, judge);
    }

    public static void main(String[] args) throws InterruptedException {
        Duel.playAll(
            duel("volatile mode and a full fence keep a load after a store", LitmusVarHandles::raceVolatileField,
                LitmusVarHandles::raceFullFence, Duel::oneSeesTheOther),
            duel("so do elements and buffers", LitmusVarHandles::raceVolatileElement, LitmusVarHandles::raceSwapInBuffer,
                Duel::oneSeesTheOther),
            duel("an acquire sees all before the release", LitmusVarHandles::raceRelease, LitmusVarHandles::raceAcquire,
                Duel::noneIsNegative),
            duel("fences order plain accesses", LitmusVarHandles::raceStoreFences, LitmusVarHandles::raceLoadFences,
                Duel::noneIsNegative),
            duel("opaque loads never go back", LitmusVarHandles::raceStoreOpaque, LitmusVarHandles::raceLoadOpaque,
                Duel::noneIsNegative),
            duel("a loop sees an opaque store", LitmusVarHandles::raceAwaitOpaque, LitmusVarHandles::release,
                (s, first, second) -> s.x == 1),
            duel("no update is lost", LitmusVarHandles::raceUpdate, LitmusVarHandles::raceUpdate,
                (s, first, second) -> s.x == 2 * TURNS && s.y == first[0] + second[0]),
            duel("an update leaves the next byte alone", LitmusVarHandles::raceAddToByte,
                LitmusVarHandles::raceAddToNeighbour, Duel::noneIsNegative));
    }
}
