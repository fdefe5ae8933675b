// Flags: --add-modules=jdk.incubator.vector -XX:CompileCommand=quiet -XX:CompileCommand=inline,JitVectors::of*
// Flags: -XX:CompileCommand=dontinline,JitVectors::mix*
// Eager flags: -XX:-UseOnStackReplacement -XX:Tier3InvocationThreshold=130 -XX:Tier4InvocationThreshold=900
// Eager flags: -XX:CompileCommand=compileonly,JitVectors::*
// Expect: inlining level=4 reason=intrinsic callee=*VectorSupport::{unaryOp,binaryOp,ternaryOp,broadcastInt,compare,blend}
// Expect: inlining level=4 reason=intrinsic callee=*VectorSupport::{load,store,convert,rearrangeOp,test,extract,insert}
// Expect: inlining level=4 reason=intrinsic callee=*VectorSupport::{reductionCoerced,maskReductionCoerced}
// Expect: allocation level=4 fate=scalar class=*Float256Vector
import static jdk.incubator.vector.VectorOperators.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import jdk.incubator.vector.*;

/**
 * The Vector API gives the same results when it is compiled as when the library's own Java code computes them, which is
 * what the first calls do.
 */
public class JitVectors {
    static final int LENGTH = 96, INPUTS = 12, ROUNDS = 12;
    static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_128;
    static final VectorSpecies<Short> SHORTS = ShortVector.SPECIES_128;
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final VectorSpecies<Long> LONGS = LongVector.SPECIES_256;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
    static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_128;
    static final VectorShuffle<Integer> SWAPPED = VectorShuffle.fromOp(INTS, lane -> lane ^ 1);

    static final byte[] bytes = new byte[LENGTH];
    static final short[] shorts = new short[LENGTH];
    static final int[] ints = new int[LENGTH];
    static final long[] longs = new long[LENGTH];
    static final float[] floats = new float[LENGTH];
    static final double[] doubles = new double[LENGTH];
    static final boolean[] flags = new boolean[LENGTH];
    static long checksum;

    static void mix(long value) { checksum = checksum * 31 + value + (checksum >>> 40); }

    static void mix(Vector<?> vector) {
        if (vector instanceof FloatVector || vector instanceof DoubleVector) {
            for (double lane : vector.toDoubleArray()) mix(Double.doubleToLongBits(lane));
        } else {
            for (long lane : vector.toLongArray()) mix(lane);
        }
    }

    static <E> void ofAnyType(Vector<E> a, Vector<E> b) {
        VectorMask<E> less = a.compare(LT, b);
        mix(a.add(b).mul(b).sub(a, less));
        mix(a.neg().abs().blend(b, a.compare(NE, b).and(a.compare(GE, 0))));
        mix(a.min(b).add(a.max(b.neg())));
        mix(less.trueCount() + 64 * less.firstTrue() + 4096 * less.lastTrue());
        mix((less.anyTrue() ? 1 : 0) + (a.compare(LE, a).allTrue() ? 2 : 0));
    }

    static <E> void ofIntegers(Vector<E> a, Vector<E> b, int count) {
        mix(a.lanewise(LSHL, b).lanewise(XOR, a.lanewise(LSHR, count)).lanewise(OR, a.lanewise(ASHR, b)));
        mix(a.lanewise(ROL, count).lanewise(AND, b.lanewise(NOT)).div(b.lanewise(OR, 1)));
        mix(a.reduceLanesToLong(ADD) + a.reduceLanesToLong(MIN) + a.reduceLanesToLong(AND, a.compare(UNSIGNED_ORDER, b)));
    }

    /** The library renamed it. */
    static final Comparison UNSIGNED_ORDER = comparisonNamed(Runtime.version().feature() < 25 ? "UNSIGNED_GT" : "UGT");

    static Comparison comparisonNamed(String name) {
        try {
            return (Comparison) VectorOperators.class.getField(name).get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void narrowIntegers(int at) {
        ofAnyType(ByteVector.fromArray(BYTES, bytes, at), ByteVector.fromArray(BYTES, bytes, 2 * at));
        ofIntegers(ShortVector.fromArray(SHORTS, shorts, at), ShortVector.fromArray(SHORTS, shorts, 2 * at), at + 7);
    }

    static void wideIntegers(int at) {
        ofAnyType(LongVector.fromArray(LONGS, longs, at), LongVector.fromArray(LONGS, longs, 2 * at));
        ofIntegers(IntVector.fromArray(INTS, ints, at), IntVector.fromArray(INTS, ints, 2 * at), 5 * at);
        ofIntegers(LongVector.fromArray(LONGS, longs, at), LongVector.fromArray(LONGS, longs, 2 * at), 7 * at);
    }

    static void floating(int at) {
        FloatVector a = FloatVector.fromArray(FLOATS, floats, at), b = FloatVector.fromArray(FLOATS, floats, 2 * at);
        ofAnyType(a, b);
        ofAnyType(DoubleVector.fromArray(DOUBLES, doubles, at), DoubleVector.fromArray(DOUBLES, doubles, 2 * at));
        mix(a.fma(b, a.sqrt()).div(b).withLane(at & 7, -0.5f).addIndex(2));
        mix(Float.floatToIntBits(a.reduceLanes(ADD)) + Float.floatToIntBits(a.reduceLanes(MAX)) + Float.floatToIntBits(b.lane(3)));
    }

    static void conversions(int at) {
        FloatVector a = FloatVector.fromArray(FLOATS, floats, at);
        ByteVector b = ByteVector.fromArray(BYTES, bytes, at);
        mix(a.convert(F2I, 0));
        mix(a.convertShape(F2B, BYTES, 0));
        mix(a.convertShape(F2D, DOUBLES, 0).convertShape(D2L, LONGS, 0));
        mix(b.convertShape(B2F, FLOATS, 0));
        mix(b.convertShape(ZERO_EXTEND_B2L, LONGS, 0));
        mix(b.reinterpretShape(LONGS, 0).reinterpretAsShorts());
        mix(a.reinterpretAsInts().blend(0, a.lt(0).cast(INTS)));
    }

    static void shuffles(int at) {
        IntVector a = IntVector.fromArray(INTS, ints, at);
        mix(a.rearrange(SWAPPED));
        mix(a.and(7).selectFrom(a));
        mix(a.rearrange(a.lanewise(LSHR, 29).toShuffle(), a.lt(0)));
        mix(a.slice(3, a.neg()));
    }

    static <E> void ofOwnOrder(Vector<E> table, int at) {
        int length = table.length();
        int[] order = new int[length];
        for (int i = 0; i < length; i++) order[i] = bytes[at + i] & (length - 1);
        mix(table.rearrange(VectorShuffle.fromArray(table.species(), order, 0)));
    }

    static void varyingShuffles(int at) {
        ByteVector wide = ByteVector.fromArray(ByteVector.SPECIES_256, bytes, at);
        mix(wide.toShuffle().toVector());
        mix(FloatVector.fromArray(FLOATS, floats, at).toShuffle().toVector());
        mix(LongVector.fromArray(LONGS, longs, at).toShuffle().toVector());
        mix(wide.and((byte) 31).selectFrom(wide.neg()));
        ofOwnOrder(ShortVector.fromArray(SHORTS, shorts, at), at);
        ofOwnOrder(LongVector.fromArray(LONGS, longs, at), at);
        ofOwnOrder(FloatVector.fromArray(FLOATS, floats, at), at);
        ofOwnOrder(DoubleVector.fromArray(DOUBLES, doubles, at), at);
    }

    /** The last vector reaches past the end of the arrays. */
    static void tails(int at) {
        int[] source = java.util.Arrays.copyOf(ints, 9 + at), target = new int[source.length];
        for (int i = 0; i < source.length; i += INTS.length()) {
            VectorMask<Integer> within = INTS.indexInRange(i, source.length);
            IntVector.fromArray(INTS, source, i, within).add(1).intoArray(target, i, within.and(VectorMask.fromArray(INTS, flags, i)));
        }
        for (int i = 0; i < source.length; i++) Check.equal(flags[i] ? source[i] + 1 : 0, target[i]);
        IntVector.fromArray(INTS, ints, at).intoArray(target, 1);
        mix(java.util.Arrays.hashCode(target));
    }

    static void dot(int at) {
        FloatVector even = FloatVector.zero(FLOATS), odd = even;
        for (int i = 40; i < 48 + 4 * at; i += FLOATS.length()) {
            FloatVector next = FloatVector.fromArray(FLOATS, floats, i).fma(FloatVector.broadcast(FLOATS, at), even);
            even = odd;
            odd = next;
        }
        mix(Float.floatToIntBits(even.sub(odd).reduceLanes(ADD)));
    }

    /** A variable that enters the loop as one kind of vector is later given another. */
    static void changeOfSpecies(int at) {
        Vector<?> vector = IntVector.fromArray(INTS, ints, at);
        for (int i = 0; i < 3; i++) vector = checksum == 1 ? vector.reinterpretAsBytes() : vector.neg();
        mix(vector);
    }

    static long checksumOf(IntConsumer kernel, int at, long start) {
        checksum = start;
        kernel.accept(at);
        return checksum;
    }

    public static void main(String[] args) {
        double[] edges = {-0.0, 0.0, Double.NaN, Double.NEGATIVE_INFINITY, 3e9, -200.5};
        Random random = new Random(1);
        for (int i = 0; i < LENGTH; i++) {
            longs[i] = i % 11 == 0 ? Long.MIN_VALUE : i % 13 == 0 ? -1 : random.nextLong();
            ints[i] = (int) (longs[i] >> 32);
            shorts[i] = (short) (ints[i] >> 16);
            bytes[i] = (byte) (shorts[i] >> 8);
            floats[i] = (float) (doubles[i] = i % 3 == 0 && i < 18 ? edges[i / 3] : random.nextGaussian() * 100);
            flags[i] = i < 8 || random.nextBoolean();
        }
        long otherSpecies = checksumOf(JitVectors::changeOfSpecies, 0, 1);
        for (IntConsumer kernel : List.<IntConsumer>of(JitVectors::narrowIntegers, JitVectors::wideIntegers, JitVectors::floating,
                JitVectors::conversions, JitVectors::shuffles, JitVectors::varyingShuffles, JitVectors::tails, JitVectors::dot, JitVectors::changeOfSpecies)) {
            List<Long> expected = new ArrayList<>();
            for (int call = 0; call < INPUTS * ROUNDS; call++) {
                long actual = checksumOf(kernel, call % INPUTS, 0);
                if (call < INPUTS) expected.add(actual);
                Check.equal(expected.get(call % INPUTS), actual);
            }
        }
        Check.equal(otherSpecies, checksumOf(JitVectors::changeOfSpecies, 0, 1));
        Check.thrown(IndexOutOfBoundsException.class, () -> shuffles(LENGTH - 7));
    }
}
