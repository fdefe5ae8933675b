// Flags: -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:+VerifyHeap -XX:CompileThresholdScaling=0.05
import java.util.List;

/** A large array is cleared or copied in slices, so a pause may make it old before it has its elements. */
public class RaceLargeArrays {
    static final int LENGTH = 1_500_000;
    static Object[] kept;
    static Object garbage;

    static Object[] newArrayOf(int length, Object first) {
        Object[] array = new Object[length];
        array[0] = first;
        return array;
    }

    static void fillAndCopy() throws InterruptedException {
        for (int i = 0; i < 2000; i++) kept = newArrayOf(1, garbage);
        kept = newArrayOf(LENGTH, new int[] {7});
        kept[1] = new int[] {8};
        Object[] copy = kept.clone();
        Thread.sleep(2);
        Check.equal(7, ((int[]) copy[0])[0]);
        Check.equal(8, ((int[]) copy[1])[0]);
        Check.same(kept[0], copy[0]);
    }

    public static void main(String[] args) throws InterruptedException {
        Racing.run(List.of(RaceLargeArrays::fillAndCopy, () -> garbage = new byte[10_000]));
    }
}
