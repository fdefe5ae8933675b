/** A method climbs the levels, and falls back when it meets a case that it had never seen. */
public class Tiers {
    static int collatz(int n) {
        if (n < 0) return -n;
        return n % 2 == 0 ? n / 2 : 3 * n + 1;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 100_000; i++) collatz(i);
        System.out.println(collatz(-7));
    }
}
