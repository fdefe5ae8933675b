// Since: 25
// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,MovedFrames::*
// Expect: compilation level=4 method=MovedFrames::addToEach
// Eager flags: -XX:-UseOnStackReplacement
import java.util.concurrent.locks.LockSupport;

/** A frame that blocks on a lock in a loop, and goes on at another place on the stack, still finds its references. */
public class MovedFrames {
    static final class Box { int sum; }

    static int plain;
    static volatile int ordered;

    static void call() { plain++; }

    /** Both references wait on the stack during the calls, and a join chooses between them. */
    static void addToEach(Box even, Box odd) {
        for (int i = 0; i < 200; i++) call();
        for (int i = 0; i < 128; i++) {
            if (i % 32 == 31) call();
            synchronized (even) {
                Box chosen;
                if (i % 2 == 0) {
                    plain = 1;
                    chosen = even;
                } else {
                    ordered = 2;
                    chosen = odd;
                }
                chosen.sum++;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3000; i++) addToEach(new Box(), new Box());
        Virtual.onEach(4, () -> {
            Box even = new Box(), odd = new Box();
            Thread rival = Thread.ofPlatform().start(() -> {
                for (int i = 0; i < 300; i++) {
                    synchronized (even) { LockSupport.parkNanos(100_000); }
                    LockSupport.parkNanos(50_000);
                }
            });
            int calls = 0;
            for (; rival.isAlive(); calls++) addToEach(even, odd);
            Check.that(even.sum == 64 * calls && odd.sum == 64 * calls, "every addition has reached its object");
            return null;
        });
    }
}
