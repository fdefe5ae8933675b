// Flags: -XX:CompileThresholdScaling=0.05 -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Litmus*::race*
import java.util.concurrent.locks.LockSupport;

/** Volatile fields and locks order the accesses around them. */
public class LitmusVolatile {
    static final int TURNS = Duel.TURNS;
    static final Integer[] BOXES = new Integer[TURNS + 1];
    static volatile int staticX, staticY;

    volatile int x, y;
    volatile long wide;
    volatile Integer box = 0;
    final int[] elements = new int[1];
    int data, count;

    LitmusVolatile() { staticX = staticY = 0; }

    static void raceStoreXLoadY(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.x = i; seen[i] = s.y; }
    }

    static void raceStoreYLoadX(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.y = i; seen[i] = s.x; }
    }

    static void raceStoreStaticX(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { staticX = i; seen[i] = staticY; }
    }

    static void raceStoreStaticY(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { staticY = i; seen[i] = staticX; }
    }

    static void raceStoreWideLoadBox(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.wide = i; seen[i] = s.box; }
    }

    static void raceStoreBoxLoadWide(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.box = BOXES[i]; seen[i] = (int) s.wide; }
    }

    static void raceSend(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) { s.data = i; s.x = i; s.elements[0] = i; s.box = BOXES[i]; }
    }

    /** The first loads tempt a compiler to reuse them. */
    static void raceReceive(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            int early = s.data | s.elements[0], flag = s.x, data = s.data, box = s.box;
            seen[i] = early | data - flag | s.elements[0] - box;
        }
    }

    static void raceStoreHalves(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) s.wide = i * 0x1_0000_0001L;
    }

    static void raceLoadHalves(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            long wide = s.wide;
            seen[i] = -((int) wide ^ (int) (wide >>> 32));
        }
    }

    static void raceCountLocked(LitmusVolatile s, int[] seen) {
        for (int i = 1; i <= TURNS; i++) {
            synchronized (s) { seen[i] = s.data++ - s.count++ << 31; }
        }
    }

    static void raceAwait(LitmusVolatile s, int[] seen) {
        long spins = 0;
        while (s.x + Math.min(spins++, TURNS) <= TURNS) {}
        seen[1] = s.data - 1;
    }

    static void release(LitmusVolatile s, int[] seen) {
        LockSupport.parkNanos(100_000);
        s.data = 1;
        s.x = 1;
    }

    static Duel<LitmusVolatile> duel(String name, Duel.Actor<LitmusVolatile> first, Duel.Actor<LitmusVolatile> second,
            Duel.Judge<LitmusVolatile> judge) {
        return new Duel<>(name, LitmusVolatile::new, first, second, judge);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i <= TURNS; i++) BOXES[i] = i;
        Duel.playAll(
            duel("a load stays after a store", LitmusVolatile::raceStoreXLoadY, LitmusVolatile::raceStoreYLoadX,
                Duel::oneSeesTheOther),
            duel("a static load stays after a store", LitmusVolatile::raceStoreStaticX, LitmusVolatile::raceStoreStaticY,
                Duel::oneSeesTheOther),
            duel("longs and references keep their order", LitmusVolatile::raceStoreWideLoadBox,
                LitmusVolatile::raceStoreBoxLoadWide, Duel::oneSeesTheOther),
            duel("data arrives before its flag", LitmusVolatile::raceSend, LitmusVolatile::raceReceive, Duel::noneIsNegative),
            duel("a long is whole", LitmusVolatile::raceStoreHalves, LitmusVolatile::raceLoadHalves, Duel::noneIsNegative),
            duel("a lock excludes", LitmusVolatile::raceCountLocked, LitmusVolatile::raceCountLocked,
                (s, first, second) -> s.count == 2 * TURNS && Duel.noneIsNegative(s, first, second)),
            duel("a loop sees its flag", LitmusVolatile::raceAwait, LitmusVolatile::release, Duel::noneIsNegative));
    }
}
