import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Random;

/** Math.log10 keeps the promises of its specification: within an ulp, exact for powers of ten, and never falling. */
public class Logarithms {
    static final MathContext DIGITS = new MathContext(40);

    /** The natural logarithm of a number between 0.5 and 2, by the series of the inverse hyperbolic tangent. */
    static BigDecimal logNearOne(double m) {
        BigDecimal exact = new BigDecimal(m);
        BigDecimal power = exact.subtract(BigDecimal.ONE).divide(exact.add(BigDecimal.ONE), DIGITS);
        BigDecimal square = power.multiply(power, DIGITS);
        BigDecimal sum = BigDecimal.ZERO;
        for (int divisor = 1; divisor < 70; divisor += 2, power = power.multiply(square, DIGITS))
            sum = sum.add(power.divide(BigDecimal.valueOf(divisor), DIGITS), DIGITS);
        return sum.add(sum);
    }

    static void staysWithinAnUlp() {
        BigDecimal logOfTwo = logNearOne(2);
        BigDecimal logOfTen = logOfTwo.multiply(BigDecimal.valueOf(3)).add(logNearOne(1.25));
        Random random = new Random(1);
        for (int i = 0; i < 200; i++) {
            double m = 0.5 + 1.5 * random.nextDouble();
            int exponent = i % 4 == 0 ? random.nextInt(2000) - 1000 : i % 4 == 1 ? random.nextInt(11) - 5 : 0;
            BigDecimal wanted = logNearOne(m).add(logOfTwo.multiply(BigDecimal.valueOf(exponent))).divide(logOfTen, DIGITS);
            double result = Math.log10(Math.scalb(m, exponent));
            Check.that(wanted.subtract(new BigDecimal(result)).abs().doubleValue() < Math.ulp(result), "log10 of " + m);
        }
    }

    static void neverFallsAround(double middle) {
        Check.that(Math.log10(Math.nextDown(middle)) <= Math.log10(middle), "log10 below " + middle);
        Check.that(Math.log10(middle) <= Math.log10(Math.nextUp(middle)), "log10 above " + middle);
    }

    public static void main(String[] args) {
        staysWithinAnUlp();
        for (int n = -307; n <= 308; n++) Check.equal((double) n, Math.log10(Double.parseDouble("1e" + n)));
        for (int exponent = -1070; exponent <= 1023; exponent++) {
            neverFallsAround(Math.scalb(1.0, exponent));
            neverFallsAround(Math.scalb(Math.sqrt(2), exponent));
        }
        Check.equal(Double.NEGATIVE_INFINITY, Math.log10(-0.0));
        Check.equal(Double.POSITIVE_INFINITY, Math.log10(Double.POSITIVE_INFINITY));
        Check.equal(Double.NaN, Math.log10(-1));
        Check.equal(Double.NaN, Math.log10(Double.NaN));
    }
}
