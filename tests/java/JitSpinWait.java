// Flags: -XX:CompileThresholdScaling=0.05 -Xbatch
// Expect: inlining level=4 reason=intrinsic callee=java.lang.Thread::onSpinWait method=JitSpinWait::awaitChange

/** A loop on Thread.onSpinWait reads a plain field again on each turn. If it does not, the test hangs. */
public class JitSpinWait {
    static int stage;

    static int awaitChange(int from, int[] turns) {
        while (stage == from) {
            turns[0]++;
            Thread.onSpinWait();
        }
        return stage;
    }

    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < 3; round++) {
            int from = round;
            int[] turns = {0}, found = {0};
            Thread waiter = new Thread(() -> found[0] = awaitChange(from, turns));
            waiter.start();
            // Enough turns for the loop to have reached its last level.
            while (turns[0] < 300_000) Thread.sleep(1);
            stage++;
            waiter.join();
            Check.equal(round + 1, found[0]);
        }
    }
}
