/** One allocation for each fate, for the launcher's tests. */
public class EscapeFates {
    static final class Cell {
        int value;
    }

    static Object kept;

    static int locked(int x) {
        Cell cell = new Cell();
        synchronized (cell) {
            cell.value = x;
        }
        return cell.value;
    }

    static void rarelyKept(int x) {
        Cell cell = new Cell();
        if (x % 50 == 0) kept = cell;
    }

    static int indexed(int x) {
        int[] counts = new int[4];
        counts[x & 3]++;
        return x < 0 ? 0 : counts[1];
    }

    static Cell returned() { return new Cell(); }

    public static void main(String[] args) {
        for (int i = 0; i < 5_000; i++) {
            locked(i);
            rarelyKept(i);
            indexed(i);
            returned();
        }
    }
}
