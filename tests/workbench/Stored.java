/** The files in `released` were made from this class. They name its fingerprint and positions, so leave it as it is. */
public class Stored {
    record Pair(int left, long right) {}

    static Object kept;

    static long work(int turn, int[] numbers) {
        Pair pair = new Pair(turn, numbers.length);
        if (turn == 9_000) kept = pair;
        long sum = pair.right();
        for (int number : numbers) sum += number * pair.left();
        return sum;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int turn = 0; turn < 20_000; turn++) sum += work(turn, new int[] {turn, 2});
        System.out.println(sum);
    }
}
