import static jdk.incubator.vector.VectorOperators.*;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;
import jdk.incubator.vector.*;

/**
 * Times typical loops of the Vector API, on whichever VM runs it. It prints each kernel's checksum, and the nanoseconds of
 * its fastest call. Arguments choose kernels.
 */
public class Vectors {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
    private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_256;
    private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_256, EIGHT_BYTES = ByteVector.SPECIES_64;
    private static final VectorShuffle<Float> REVERSED = VectorShuffle.fromOp(FLOATS, lane -> 7 - lane);
    private static final int LENGTH = 2048, CALLS_IN_BATCH = 200;
    private static final long NANOS_TO_REPEAT = Long.getLong("millis", 1500) * 1_000_000;

    private static float[] x = new float[LENGTH], y = new float[LENGTH], z = new float[LENGTH];
    private static double[] u = new double[LENGTH], v = new double[LENGTH];
    private static int[] ints = new int[LENGTH], lanes = new int[LENGTH], results = new int[LENGTH];
    private static byte[] bytes = new byte[LENGTH], otherBytes = new byte[LENGTH];
    private static volatile long sink;

    static long dot() {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < FLOATS.loopBound(x.length); i += FLOATS.length()) {
            sum = FloatVector.fromArray(FLOATS, x, i).fma(FloatVector.fromArray(FLOATS, y, i), sum);
        }
        return (long) sum.reduceLanes(ADD);
    }

    static long scaleAndAdd() {
        for (int i = 0; i < DOUBLES.loopBound(u.length); i += DOUBLES.length()) {
            DoubleVector.fromArray(DOUBLES, u, i).mul(0.5).add(1).intoArray(v, i);
        }
        return (long) v[7];
    }

    static long byteDot() {
        IntVector sum = IntVector.zero(INTS);
        for (int i = 0; i < EIGHT_BYTES.loopBound(bytes.length); i += EIGHT_BYTES.length()) {
            Vector<Integer> left = ByteVector.fromArray(EIGHT_BYTES, bytes, i).convertShape(B2I, INTS, 0);
            sum = sum.add(left.mul(ByteVector.fromArray(EIGHT_BYTES, otherBytes, i).convertShape(B2I, INTS, 0)));
        }
        return sum.reduceLanes(ADD);
    }

    static long maskedSum() {
        IntVector sum = IntVector.zero(INTS);
        for (int i = 0; i < INTS.loopBound(ints.length); i += INTS.length()) {
            IntVector values = IntVector.fromArray(INTS, ints, i);
            sum = sum.add(values, values.compare(GT, 10));
        }
        return sum.reduceLanes(ADD);
    }

    static long blend() {
        for (int i = 0; i < FLOATS.loopBound(x.length); i += FLOATS.length()) {
            FloatVector left = FloatVector.fromArray(FLOATS, x, i), right = FloatVector.fromArray(FLOATS, y, i);
            left.blend(right.neg(), left.lt(right)).intoArray(z, i);
        }
        return (long) z[9];
    }

    static long countBytes() {
        int count = 0;
        for (int i = 0; i < BYTES.loopBound(bytes.length); i += BYTES.length()) {
            count += ByteVector.fromArray(BYTES, bytes, i).eq((byte) 3).trueCount();
        }
        return count;
    }

    static long intsToFloats() {
        for (int i = 0; i < INTS.loopBound(ints.length); i += INTS.length()) {
            ((FloatVector) IntVector.fromArray(INTS, ints, i).convert(I2F, 0)).mul(0.25f).intoArray(z, i);
        }
        return (long) z[9];
    }

    static long floatsToInts() {
        for (int i = 0; i < FLOATS.loopBound(x.length); i += FLOATS.length()) {
            ((IntVector) FloatVector.fromArray(FLOATS, x, i).convert(F2I, 0)).intoArray(results, i);
        }
        return results[9];
    }

    static long reverse() {
        for (int i = 0; i < FLOATS.loopBound(x.length); i += FLOATS.length()) {
            FloatVector.fromArray(FLOATS, x, i).rearrange(REVERSED).intoArray(z, i);
        }
        return (long) z[9];
    }

    static long lookUp() {
        IntVector table = IntVector.fromArray(INTS, ints, 0);
        for (int i = 0; i < INTS.loopBound(lanes.length); i += INTS.length()) {
            IntVector.fromArray(INTS, lanes, i).selectFrom(table).intoArray(results, i);
        }
        return results[9];
    }

    private static double fastest(LongSupplier kernel) {
        long best = Long.MAX_VALUE;
        for (long end = System.nanoTime() + NANOS_TO_REPEAT; System.nanoTime() < end;) {
            long start = System.nanoTime();
            for (int call = 0; call < CALLS_IN_BATCH; call++) sink = kernel.getAsLong();
            best = Math.min(best, System.nanoTime() - start);
        }
        return (double) best / CALLS_IN_BATCH;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int i = 0; i < LENGTH; i++) {
            u[i] = x[i] = ints[i] = bytes[i] = (byte) random.nextInt(40);
            y[i] = otherBytes[i] = (byte) random.nextInt(40);
            lanes[i] = random.nextInt(INTS.length());
        }
        Map<String, LongSupplier> kernels = new LinkedHashMap<>();
        kernels.put("dot", Vectors::dot);
        kernels.put("scaleAndAdd", Vectors::scaleAndAdd);
        kernels.put("byteDot", Vectors::byteDot);
        kernels.put("maskedSum", Vectors::maskedSum);
        kernels.put("blend", Vectors::blend);
        kernels.put("countBytes", Vectors::countBytes);
        kernels.put("intsToFloats", Vectors::intsToFloats);
        kernels.put("floatsToInts", Vectors::floatsToInts);
        kernels.put("reverse", Vectors::reverse);
        kernels.put("lookUp", Vectors::lookUp);
        if (args.length > 0) kernels.keySet().retainAll(List.of(args));
        kernels.forEach((name, kernel) -> {
            double nanos = fastest(kernel);
            System.out.printf("%s %d %.0f%n", name, kernel.getAsLong(), nanos);
        });
    }
}
