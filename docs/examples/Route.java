import java.util.concurrent.Callable;

/** The program that docs/experiments.md studies. */
public class Route implements Callable<Long> {
    record Point(int x, int y) {
        Point step(int heading) {
            return new Point(x + (heading & 1), y + (heading >> 1 & 1));
        }
    }

    static Point lastSeen;

    static int walk(int steps, int hash) {
        for (int i = 0; i < steps; i++) {
            Point start = new Point(i, i >> 3);
            Point end = start.step(i);
            lastSeen = end;
            hash = (hash * 31 + end.x()) * 33 ^ end.y();
        }
        return hash;
    }

    @Override
    public Long call() {
        int hash = 0;
        for (int trip = 0; trip < 200; trip++) hash = walk(1000, hash);
        return (long) hash;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += new Route().call();
        System.out.println(sum);
    }
}
