// Flags: -Xbatch -Xmx32m -XX:+VerifyHeap -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,EscapeSemantics*::apart*
// Eager flags: -XX:-UseOnStackReplacement
// Expect: allocation level=4 fate=scalar in=EscapeSemantics::{cycle,sameBox,nestedLocks,throwsWhileLocked}
// Expect: allocation level=4 fate=scalar in=EscapeSemantics::{deepNest,growOrCount}
// Expect: allocation level=4 fate=stack in=EscapeSemantics::{previousTurn,survives,forgets,outlivesThrow}
// Expect: allocation level=4 fate=stack in=EscapeSemantics::{apartRecurse,apartUnwinds,apartLends}
// Expect: allocation level=4 fate=partial in=EscapeSemantics::publishSometimes
// Expect: deoptimization level=4 method=EscapeSemantics::{cycle,sameBox,nestedLocks,throwsWhileLocked}
// Expect: deoptimization level=4 method=EscapeSemantics::{survives,apartLends,growOrCount}
import java.lang.ref.WeakReference;

/** No program can tell that an object was removed, made late or put on the stack. Each rare path comes last. */
public class EscapeSemantics {
    static final int WARM_UP = 20_000;

    static final class Cell {
        int value;
        byte small;
        Object other;

        Cell(int value) { this.value = value; }
    }

    static final class Frozen {
        final int value;

        Frozen(int value) { this.value = value; }
    }

    static class Visitor {
        void apartVisit(Cell cell) { cell.value++; }
    }

    static class Keeper extends Visitor {
        @Override
        void apartVisit(Cell cell) { kept = cell; }
    }

    static Object kept;
    static Frozen published = new Frozen(1);
    static Visitor visitor = new Visitor();
    static volatile boolean done;

    static int cycle(int x, boolean rare) {
        Cell first = new Cell(x);
        Cell second = new Cell(2);
        first.other = second;
        second.other = first;
        first.small = (byte) x;
        if (rare) kept = first;
        return first.small;
    }

    static boolean sameBox(int x, boolean rare) {
        Integer box = x;
        return rare && box == Integer.valueOf(x);
    }

    static int nestedLocks(int x, boolean escapes, boolean rare) {
        Cell outer = new Cell(x);
        Cell inner = new Cell(1);
        synchronized (outer) {
            synchronized (inner) {
                if (escapes) kept = inner;
                synchronized (outer) {
                    if (rare) Check.that(Thread.holdsLock(outer) && Thread.holdsLock(inner), "both are locked");
                }
            }
            if (rare) Check.that(Thread.holdsLock(outer) && !Thread.holdsLock(inner), "only the outer is locked");
        }
        if (rare) Check.that(!Thread.holdsLock(outer), "none is locked");
        return outer.value + inner.value;
    }

    static int throwsWhileLocked(int x) {
        Cell cell = new Cell(7);
        try {
            synchronized (cell) {
                cell.value = 14;
                cell.value = apartDivide(cell.value, x);
            }
        } catch (ArithmeticException e) {
            return Thread.holdsLock(cell) ? -1 : cell.value;
        }
        return cell.value;
    }

    static int apartDivide(int a, int b) { return a / b; }

    static int previousTurn(int x) {
        int[] previous = new int[4];
        int sum = 0;
        for (int i = 0; i < 3 + (x & 1); i++) {
            int[] present = new int[4];
            present[x & 3] = i + 1;
            sum += previous[x & 3];
            previous = present;
        }
        return sum;
    }

    static int deepNest(int n) {
        Cell cell = new Cell(0);
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++)
                for (int c = 0; c < n; c++)
                    for (int d = 0; d < n; d++)
                        for (int e = 0; e < n; e++)
                            for (int f = 0; f < n; f++)
                                for (int g = 0; g < n; g++)
                                    for (int h = 0; h < n; h++) cell = new Cell(cell.value + 1);
        return cell.value;
    }

    static int apartHash(Cell cell) { return System.identityHashCode(cell); }

    static Cell apartFill(Cell cell, boolean collects) {
        cell.other = new Frozen(cell.value);
        if (collects) System.gc();
        return cell;
    }

    static int survives(int x, boolean rare) {
        Cell cell = new Cell(x);
        int hash = apartHash(cell);
        Cell same = apartFill(cell, rare);
        if (rare) kept = cell;
        return same == cell && apartHash(same) == hash ? ((Frozen) cell.other).value : -1;
    }

    static void apartWatch(Cell cell, boolean watches) {
        cell.other = new Object();
        if (watches) kept = new WeakReference<>(cell.other);
    }

    static boolean apartIsCollected(boolean asks) {
        if (asks) System.gc();
        return asks && ((WeakReference<?>) kept).get() == null;
    }

    static boolean forgets(boolean rare) {
        apartWatch(new Cell(0), rare);
        return apartIsCollected(rare);
    }

    static long apartRecurse(int depth) {
        long[] scratch = new long[32];
        scratch[depth & 31] = depth;
        long below = depth == 0 ? 0 : apartRecurse(depth - 1);
        return below + scratch[depth & 31];
    }

    static int apartUnwinds(int x) {
        int[] scratch = new int[8];
        scratch[x & 7] = x;
        return apartDivide(scratch[x & 7], x & 1);
    }

    static int outlivesThrow(int x) {
        int[] mine = new int[8];
        mine[x & 7] = 5;
        try {
            apartUnwinds(x);
        } catch (ArithmeticException e) {
            mine[x & 7]++;
        }
        return mine[x & 7];
    }

    static void apartLend(Cell cell, Runnable meanwhile) {
        meanwhile.run();
        visitor.apartVisit(cell);
    }

    static int apartLends(int x, Runnable meanwhile) {
        Cell cell = new Cell(x);
        apartLend(cell, meanwhile);
        return cell.value;
    }

    static void loadKeeper() {
        try {
            visitor = (Visitor) Class.forName("EscapeSemantics$Keeper").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int publishSometimes(int x) {
        Frozen frozen = new Frozen(x | 1);
        if ((x & 3) != 0) return frozen.value;
        published = frozen;
        return 0;
    }

    static void racyPublication() throws InterruptedException {
        Thread writer = new Thread(() -> {
            for (int i = 0; i < 300_000; i++) publishSometimes(i);
            done = true;
        });
        writer.start();
        while (!done) Check.that(published.value != 0, "a final field is set before its object is seen");
        writer.join();
    }

    static int growOrCount(int x, boolean rare) {
        Cell cell = new Cell(x);
        try {
            apartGrow(rare);
        } catch (OutOfMemoryError e) {
            kept = null;
            return -cell.value;
        }
        return cell.value;
    }

    static void apartGrow(boolean grows) {
        while (grows) kept = new Object[] {kept, null, null, null, null, null, null, null};
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < WARM_UP; i++) {
            Check.equal((byte) i, cycle(i, false));
            Check.that(!sameBox(i, false), "not asked");
            Check.equal(i + 1, nestedLocks(i, i % 10 == 0, false));
            Check.equal(7, throwsWhileLocked(2));
            Check.equal(3 + 3 * (i & 1), previousTurn(i));
            Check.equal(i % 100 == 0 ? 256 : 1, deepNest(i % 100 == 0 ? 2 : 1));
            Check.equal(i, survives(i, false));
            Check.that(!forgets(false), "not asked");
            Check.equal(3, apartRecurse(2));
            Check.equal(i % 50 == 0 ? 6 : 5, outlivesThrow(i % 50 == 0 ? i : i | 1));
            Check.equal(i + 1, apartLends(i, () -> {}));
            Check.equal(i, growOrCount(i, false));
        }
        Check.equal(-56, cycle(200, true));
        Cell first = (Cell) kept;
        Check.that(first.value == 200 && first.small == -56 && ((Cell) first.other).other == first, "the cycle is whole");
        Check.that(sameBox(127, true) && !sameBox(128, true), "only small boxes are shared");
        Check.equal(6, nestedLocks(5, true, true));
        Check.equal(14, throwsWhileLocked(0));
        Check.equal(42, survives(42, true));
        Check.equal(42, ((Cell) kept).value);
        Check.that(forgets(true), "a dead object keeps nothing alive");
        Check.equal(1000 * 1001 / 2, apartRecurse(1000));
        Check.thrown(StackOverflowError.class, () -> apartRecurse(Integer.MAX_VALUE));
        Check.equal(55, apartRecurse(10));

        Check.equal(77, apartLends(77, EscapeSemantics::loadKeeper));
        apartRecurse(100);
        System.gc();
        Check.equal(77, ((Cell) kept).value);

        racyPublication();
        Check.equal(-9, growOrCount(9, true));
    }
}
