// sin, cos, exp, log and pow, in option pricing and a Fourier sum.
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

public class Transcendentals implements Callable<Long> {
    @Override
    public Long call() {
        SplittableRandom random = new SplittableRandom(4);
        double sum = 0;
        for (int i = 0; i < 150_000; i++) {
            double normal = Math.sqrt(-2 * Math.log(1 - random.nextDouble())) * Math.cos(2 * Math.PI * random.nextDouble());
            sum += Math.max(100 * Math.exp(0.03 + 0.2 * normal) - 95, 0) + Math.sin(i * 0.001) / Math.pow(i + 1, 0.7);
            sum += Math.pow(normal, 2) + Math.round(normal) + Math.signum(normal) + Math.atan2(normal, 2);
        }
        return Math.round(sum);
    }
}
