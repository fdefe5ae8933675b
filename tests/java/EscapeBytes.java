// Flags: -Xbatch -Xmn3m
// Expect: allocation level={3,4} fate=scalar in=EscapeBytes::{merged,carried,nested,cyclic,orNull,locked,sharedStart}
// Expect: allocation level={3,4} fate=stack in=EscapeBytes::{scratch,lent,lentToMany,held}
// Expect: allocation level={3,4} fate=partial in=EscapeBytes::{rarelyKept,usedAfterJoin}
import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;

/** Optimised code allocates nothing for objects that do not escape, and the count of bytes can be believed. */
public class EscapeBytes {
    static final int CALLS = 10_000;
    static final int ROUNDS = 3;
    static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final List<String> OPTIONS = ManagementFactory.getRuntimeMXBean().getInputArguments();
    static final boolean OPTIMISES =
            OPTIONS.stream().noneMatch(option -> option.matches("-Xint|-Xcomp|-XX:TieredStopAtLevel=1"));

    record Pair(int left, int right) {}

    static final class Cell {
        int value;
        Cell next;

        Cell(int value) { this.value = value; }

        synchronized void add(int amount) { value += amount; }
    }

    static final List<Integer> NUMBERS = new ArrayList<>(List.of(1, 2, 3));
    static final Pair START = new Pair(5, 0);
    static volatile Object sink;

    static int merged(int x) {
        Pair pair = (x & 1) == 0 ? new Pair(x, 1) : new Pair(2, x);
        return pair.left + pair.right;
    }

    static int carried(Pair pair, int x) {
        for (int i = 0; i < (x & 7); i++) pair = new Pair(pair.left + 1, pair.right + 2);
        return pair.left + pair.right;
    }

    static int nested(int x) {
        Cell outer = new Cell(1);
        outer.next = new Cell(2);
        for (int i = 0; i < (x & 3); i++) outer.next.value += 10;
        return outer.value + outer.next.value;
    }

    static int cyclic(int x) {
        Cell first = new Cell(x);
        Cell second = new Cell(3);
        first.next = second;
        second.next = first;
        return first.next.next.value + second.value;
    }

    static int orNull(int x) {
        Cell cell = (x & 1) == 0 ? null : new Cell(x);
        return cell == null ? -1 : cell.value;
    }

    static int boxed(int x) {
        Long sum = 0L;
        for (int i = 0; i < (x & 3); i++) sum += x;
        return sum.intValue();
    }

    static int iterated(int x) {
        for (int number : NUMBERS) x += number;
        return x;
    }

    static int captured(int x) {
        IntUnaryOperator plus = y -> x + y;
        return plus.applyAsInt(4);
    }

    static int total(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static int optional(int x) {
        return Optional.of(new Pair(x, 7)).filter(pair -> (pair.left & 1) == 0).map(Pair::right).orElse(9);
    }

    static int locked(int x) {
        Cell cell = new Cell(x);
        synchronized (cell) {
            cell.add(2);
        }
        return cell.value;
    }

    static int rarelyKept(int x) {
        Pair pair = new Pair(x, 1);
        if (x % 500 != 0) return pair.left + pair.right;
        sink = pair;
        return x + 1;
    }

    static int scratch(int x) {
        int[] counts = new int[1 + (x & 7)];
        counts[x % counts.length] = x;
        return counts[x % counts.length] + counts.length;
    }

    static void descend(Cell cell, int depth) {
        if (depth == 0) return;
        cell.value++;
        descend(cell, depth - 1);
    }

    static int lent(int x) {
        Cell cell = new Cell(x);
        descend(cell, 5);
        return cell.value;
    }

    static int sharedStart(int x) {
        Pair start = new Pair(x, 1);
        Pair pair = start;
        for (int i = 0; i < (x & 7); i++) pair = new Pair(pair.left + start.right, pair.right);
        return pair.left + start.left;
    }

    static int usedAfterJoin(int x) {
        Cell cell = new Cell(x);
        if (x % 500 == 0) sink = cell;
        cell.value += 2;
        return cell.value;
    }

    interface Step {
        void apply(Cell cell);
    }

    static final Step[] STEPS = {cell -> cell.value++, cell -> cell.value += 2, cell -> cell.value += 3, cell -> cell.value += 4};

    static int lentToMany(int x) {
        Cell cell = new Cell(x);
        STEPS[x & 3].apply(cell);
        return cell.value;
    }

    static void descendToNext(Cell cell, int depth) {
        if (depth == 0) return;
        cell.next.value++;
        descendToNext(cell, depth - 1);
    }

    static int held(int x) {
        Cell outer = new Cell(1);
        outer.next = new Cell(x);
        descendToNext(outer, 5);
        return outer.next.value;
    }

    static void expectNoBytes(String name, IntUnaryOperator actual, IntUnaryOperator expected) {
        long bytes = 0;
        for (int round = 0; round < ROUNDS; round++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int x = 0; x < CALLS; x++) Check.equal(expected.applyAsInt(x), actual.applyAsInt(x));
            bytes = THREADS.getCurrentThreadAllocatedBytes() - before;
        }
        Check.that(!OPTIMISES || bytes < CALLS, name + " allocates " + bytes + " bytes");
    }

    static long youngCollections() {
        GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
        return young.getCollectionCount();
    }

    /** Each young collection follows one filling of eden, which is two thirds of -Xmn. */
    static void countMatchesCollections() {
        long eden = 2 << 20;
        long collectionsBefore = youngCollections();
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 200_000; i++) sink = i % 2 == 0 ? new Pair(i, i) : new long[i % 100];
        long edens = (THREADS.getCurrentThreadAllocatedBytes() - before) / eden;
        long collections = youngCollections() - collectionsBefore;
        Check.that(edens >= 15 && Math.abs(collections - edens) <= 2, edens + " edens, " + collections + " collections");
    }

    public static void main(String[] args) {
        expectNoBytes("merged", EscapeBytes::merged, x -> x + 1 + (x & 1));
        expectNoBytes("carried", x -> carried(START, x), x -> 5 + 3 * (x & 7));
        expectNoBytes("nested", EscapeBytes::nested, x -> 3 + 10 * (x & 3));
        expectNoBytes("cyclic", EscapeBytes::cyclic, x -> x + 3);
        expectNoBytes("orNull", EscapeBytes::orNull, x -> (x & 1) == 0 ? -1 : x);
        expectNoBytes("boxed", EscapeBytes::boxed, x -> x * (x & 3));
        expectNoBytes("iterated", EscapeBytes::iterated, x -> x + 6);
        expectNoBytes("captured", EscapeBytes::captured, x -> x + 4);
        expectNoBytes("varargs", x -> total(x, 2, x), x -> 2 * x + 2);
        expectNoBytes("optional", EscapeBytes::optional, x -> (x & 1) == 0 ? 7 : 9);
        expectNoBytes("locked", EscapeBytes::locked, x -> x + 2);
        expectNoBytes("rarelyKept", EscapeBytes::rarelyKept, x -> x + 1);
        expectNoBytes("scratch", EscapeBytes::scratch, x -> x + 1 + (x & 7));
        expectNoBytes("lent", EscapeBytes::lent, x -> x + 5);
        expectNoBytes("sharedStart", EscapeBytes::sharedStart, x -> 2 * x + (x & 7));
        expectNoBytes("usedAfterJoin", EscapeBytes::usedAfterJoin, x -> x + 2);
        expectNoBytes("lentToMany", EscapeBytes::lentToMany, x -> x + 1 + (x & 3));
        expectNoBytes("held", EscapeBytes::held, x -> x + 5);
        countMatchesCollections();
    }
}
