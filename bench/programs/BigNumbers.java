// BigInteger and BigDecimal: products, modular powers, division and printing.
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Random;
import java.util.concurrent.Callable;

public class BigNumbers implements Callable<Long> {
    private final Random random = new Random(1);
    private final BigInteger modulus = new BigInteger(1024, random).setBit(0), base = new BigInteger(1000, random);

    @Override
    public Long call() {
        BigInteger factorial = BigInteger.ONE, power = base;
        for (int i = 2; i < 3000; i++) factorial = factorial.multiply(BigInteger.valueOf(i));
        for (int i = 0; i < 10; i++) power = power.modPow(base, modulus);
        for (int i = 0; i < 2000; i++) power = power.multiply(base).add(power.pow(2)).mod(modulus);
        BigDecimal balance = new BigDecimal("1000.00"), rate = new BigDecimal("1.0003");
        for (int i = 0; i < 10_000; i++) balance = balance.multiply(rate, MathContext.DECIMAL128).add(BigDecimal.ONE);
        return (long) factorial.toString().hashCode() + power.hashCode() + balance.hashCode();
    }
}
