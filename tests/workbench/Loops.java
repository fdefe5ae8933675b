/** One loop that can be vectorised, and one for each common obstacle. */
public class Loops {
    static int[] numbers = new int[300], others = new int[300];
    static double[] reals = new double[300];
    static int step = 3;

    static void add(int[] to) { for (int i = 0; i < to.length; i++) to[i] += step; }
    static int hash(int[] all) { int hash = 0; for (int i = 0; i < all.length; i++) hash = hash * 31 + all[i]; return hash; }
    static double total(double[] all) { double sum = 0; for (int i = 0; i < all.length; i++) sum += all[i]; return sum; }
    static int twice(int x) { return 2 * x; }
    static void calling(int[] all) { for (int i = 0; i < all.length; i++) all[i] = twice(i); }

    static int find(int[] all, int wanted) {
        for (int i = 0; i < all.length; i++) if (all[i] == wanted) return i;
        return -1;
    }

    public static void main(String[] args) {
        double sum = 0;
        for (int round = 0; round < 200_000; round++) {
            add(numbers);
            calling(others);
            sum += hash(numbers) + total(reals) + find(others, round & 1023);
        }
        System.out.println(sum);
    }
}
