import java.lang.reflect.Constructor;

/**
 * The main class in the VM under test: {@code Batch ROUNDS LATE_ROUNDS NAME...} prints each program's checksums.
 *
 * <p>A turn is one call of a program, and a round is 64 turns. A round starts from a fixed state, so it always has the
 * same checksum, and the interpreter needs to run it only once. A compiled level repeats the first round to warm the
 * program up. That takes no new paths, so the program is compiled just once. Two late rounds then bring new inputs and
 * rare paths, which the compiled code has not seen. Last come the races that the program has registered.
 */
public class Batch {
    static final String RESULT = "result ";
    private static final int OPENING_TURN = -1, TURNS_IN_A_ROUND = 64, TURNS_BETWEEN_REFILLS = 16;

    private final Constructor<?> constructor;
    private final int salt;
    private final StringBuilder result = new StringBuilder();

    private Batch(String name) throws ReflectiveOperationException {
        constructor = Class.forName(name).getConstructor();
        salt = name.hashCode();
        Retransformer.program = constructor.getDeclaringClass();
    }

    public static void main(String[] args) throws Exception {
        int rounds = Integer.parseInt(args[0]), lateRounds = Integer.parseInt(args[1]);
        for (int i = 2; i < args.length; i++) {
            Batch batch = new Batch(args[i]);
            if (Support.YIELDS) Yielder.run(batch.salt, () -> batch.runAllRounds(rounds, lateRounds));
            else batch.runAllRounds(rounds, lateRounds);
            Race.runEntered(rounds);
            System.out.println(RESULT + args[i] + " " + batch.result);
        }
    }

    private Void runAllRounds(int rounds, int lateRounds) throws ReflectiveOperationException {
        repeat(1, OPENING_TURN, 1);
        repeat(rounds, 0, TURNS_IN_A_ROUND);
        repeat(lateRounds, TURNS_IN_A_ROUND, TURNS_IN_A_ROUND);
        repeat(lateRounds, 2 * TURNS_IN_A_ROUND, TURNS_IN_A_ROUND);
        return null;
    }

    /**
     * Runs the same round several times. Appends the first checksum to the result, and any later one that differs from
     * the one before, which shows that the program's behaviour changed when it was compiled.
     */
    private void repeat(int rounds, int firstTurn, int turns) throws ReflectiveOperationException {
        long last = 0;
        for (int round = 0; round < rounds; round++) {
            long checksum = runRound((Support) constructor.newInstance(), firstTurn, turns);
            if (round == 0 || checksum != last) {
                result.append(round == 0 ? "/" : "~").append(Long.toHexString(checksum));
            }
            last = checksum;
        }
    }

    private long runRound(Support program, int firstTurn, int turns) {
        Support.reset();
        for (int turn = firstTurn; turn < firstTurn + turns; turn++) {
            if ((turn - firstTurn) % TURNS_BETWEEN_REFILLS == 0) Support.fillArrays(salt + turn);
            runTurn(program, turn);
            if ((turn + 1) % TURNS_BETWEEN_REFILLS == 0) Support.mixArrays();
        }
        return Support.checksum;
    }

    private void runTurn(Support program, int turn) {
        int hash = (salt + turn) * 0x9E3779B1;
        int x = turn % 3 == 2 ? Support.INT_EDGES[hash >>> 28] : hash >> (turn & 31);
        Support.Node given = new Support.Node(turn * 3);
        int[] input = {turn, -turn, 5};
        Support.alias = turn % 5 == 0 ? Support.v1 : Support.v0;
        try {
            Support.mix(program.run(turn, x, given, input));
        } catch (RuntimeException | IncompatibleClassChangeError e) {
            Support.mixThrown(e);
        }
        Object leaked = Support.leaked;
        Support.mix(Support.digest(given) + Support.digest(input) + Support.digest(leaked)
                + Support.digest(Support.old));
        Support.mix(Thread.holdsLock(given) || Thread.holdsLock(program) || leaked != null && Thread.holdsLock(leaked));
    }
}
