// N queens, subset sums, a merge sort and a binary search: recursion and unpredictable branches.
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;

public class Backtracking implements Callable<Long> {
    private final int[] numbers = new Random(7).ints(60_000, 0, 1 << 20).toArray();

    private static int queens(int[] columns, int row) {
        if (row == columns.length) return 1;
        int count = 0;
        next:
        for (int column = 0; column < columns.length; column++) {
            for (int above = 0; above < row; above++) {
                if (columns[above] == column || Math.abs(columns[above] - column) == row - above) continue next;
            }
            columns[row] = column;
            count += queens(columns, row + 1);
        }
        return count;
    }

    private int subsets(int index, int left) {
        if (left <= 0 || index == 20) return left <= 0 ? 1 : 0;
        return subsets(index + 1, left) + subsets(index + 1, left - numbers[index]);
    }

    private static void mergeSort(int[] from, int[] to, int low, int high) {
        if (high - low < 2) return;
        int middle = (low + high) >>> 1;
        mergeSort(to, from, low, middle);
        mergeSort(to, from, middle, high);
        for (int i = low, left = low, right = middle; i < high; i++) {
            to[i] = right == high || left < middle && from[left] <= from[right] ? from[left++] : from[right++];
        }
    }

    @Override
    public Long call() {
        int[] sorted = numbers.clone(), again = numbers.clone();
        mergeSort(numbers.clone(), sorted, 0, sorted.length);
        Arrays.sort(again);
        long sum = queens(new int[9], 0) + subsets(0, 6 << 20) + Arrays.mismatch(sorted, again);
        for (int number : numbers) sum += Arrays.binarySearch(sorted, number + 1) >> 4;
        return sum;
    }
}
