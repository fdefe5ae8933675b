/** What an agent sees of the frames of optimised code, and changes in them. It must be as in the interpreter. */
public final class OptimizedFrames {
    static final int WARM_UP = 30_000;

    static final class Cell {
        int value;
    }

    static boolean mayEnd;
    static final int[] FLAGS = new int[1];
    static volatile boolean isSpinning;
    static volatile Runnable duringCall = () -> {};

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < WARM_UP; i++) {
            Check.equal(i, withRemovedObject(i));
            Check.equal(i, withStackObject(i));
        }
        duringCall = () -> {
            Cell[] cells = Jvmti.reachableInstances(Cell.class);
            Check.equal(1, cells.length);
            cells[0].value++;
        };
        Check.equal(6, withRemovedObject(5));
        Check.equal(6, withStackObject(5));

        disturbRunningThread();
        changeWhileSuspended(() -> spinOnField(Long.MAX_VALUE), () -> mayEnd = true);
        changeWhileSuspended(() -> spinOnElement(Long.MAX_VALUE), () -> FLAGS[0] = 1);
    }

    /** The tests keep the compilers from inlining the methods that are named like this. */
    static void opaqueCall() {
        duringCall.run();
    }

    static void opaqueRead(Cell cell) {
        if (cell.value >= 0) opaqueCall();
    }

    static int withRemovedObject(int value) {
        Cell cell = new Cell();
        cell.value = value;
        opaqueCall();
        return cell.value;
    }

    static int withStackObject(int value) {
        Cell cell = new Cell();
        cell.value = value;
        opaqueRead(cell);
        return cell.value;
    }

    static int sumWithLockedCells(int count) {
        Cell sum = new Cell();
        for (int i = 0; i < count; i++) {
            Cell term = new Cell();
            synchronized (term) {
                term.value = withStackObject(i);
                sum.value += withRemovedObject(term.value);
            }
        }
        return sum.value;
    }

    /** Walks and suspensions catch the worker wherever it is, and must not change its results. */
    static void disturbRunningThread() throws InterruptedException {
        duringCall = () -> {};
        isSpinning = true;
        Thread worker = Jvmti.start(() -> {
            while (isSpinning) Check.equal(499_500, sumWithLockedCells(1000));
        });
        for (int i = 0; i < 40; i++) {
            Thread.sleep(5);
            Jvmti.reachableInstances(Cell.class);
            Check.equal(0, Jvmti.suspend(worker) | Jvmti.resume(worker));
        }
        isSpinning = false;
        worker.join();
    }

    static long spinOnField(long most) {
        isSpinning = true;
        long turns = 0;
        while (turns < most && !mayEnd) turns++;
        return turns;
    }

    static long spinOnElement(long most) {
        isSpinning = true;
        long turns = 0;
        while (turns < most && FLAGS[0] == 0) turns++;
        return turns;
    }

    /** The loops read nothing volatile, so compiled code loads the value only once. */
    static void changeWhileSuspended(Check.Action loop, Runnable change) throws InterruptedException {
        isSpinning = false;
        Thread spinner = Jvmti.start(loop);
        Jvmti.waitUntil(() -> isSpinning);
        Thread.sleep(500); // For the compilers. Without them the test passes too.
        Check.equal(0, Jvmti.suspend(spinner));
        change.run();
        Check.equal(0, Jvmti.resume(spinner));
        spinner.join();
    }
}
