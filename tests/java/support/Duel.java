import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * A litmus test: in each round two threads act on a fresh state, and a judge refuses what the memory model forbids.
 * An actor is a static method whose name begins with "race". It has a loop, so that it reaches every level.
 */
public record Duel<S>(String name, Supplier<S> fresh, Actor<S> first, Actor<S> second, Judge<S> judge) {
    public static final int TURNS = 2000;
    /** Ten take an actor to level 4. The others are for one that takes a rare branch on the way, and starts again. */
    private static final int WARM_ROUNDS = 30;

    /** Notes in `seen[i]` what it saw at turn i, which runs from 1 to TURNS. */
    public interface Actor<S> { void act(S state, int[] seen); }

    public interface Judge<S> { boolean allows(S state, int[] first, int[] second); }

    /** Each stores its turn and then loads the other's. Of two such turns, one must see the other. */
    public static boolean oneSeesTheOther(Object state, int[] first, int[] second) {
        for (int i = 1; i <= TURNS; i++) {
            if (first[i] < TURNS && second[first[i] + 1] < i) return false;
        }
        return true;
    }

    /** The actors note a negative number for what they must not see. */
    public static boolean noneIsNegative(Object state, int[] first, int[] second) {
        for (int i = 1; i <= TURNS; i++) {
            if ((first[i] | second[i]) < 0) return false;
        }
        return true;
    }

    private static final class Round<S> {
        final AtomicInteger arrived = new AtomicInteger();
        final S state;

        Round(S state) { this.state = state; }

        void play(Actor<S> actor, int[] seen) {
            arrived.incrementAndGet();
            for (int spins = 0; arrived.get() < 2; spins++) {
                if (spins > 1000) Thread.yield();
            }
            actor.act(state, seen);
        }
    }

    private void playRound() throws InterruptedException {
        Round<S> round = new Round<>(fresh.get());
        int[] byFirst = new int[TURNS + 1], bySecond = new int[TURNS + 1];
        Thread rival = new Thread(() -> round.play(second, bySecond));
        rival.start();
        round.play(first, byFirst);
        rival.join();
        Check.that(judge.allows(round.state, byFirst, bySecond), name);
    }

    /** With -Xbatch, every actor has its last code before the line "warm". */
    public static void playAll(Duel<?>... duels) throws InterruptedException {
        Racing.failOnUncaughtExceptions();
        for (Duel<?> duel : duels) {
            for (int i = 0; i < WARM_ROUNDS; i++) duel.playRound();
        }
        System.out.println("warm");
        long deadline = Racing.deadline();
        do {
            for (Duel<?> duel : duels) duel.playRound();
        } while (System.nanoTime() - deadline < 0);
    }
}
