// Flags: -XX:CompileThresholdScaling=0.05 -Xbatch
// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,Jit*::add*
// Expect: compilation level=4 method=JitScatteredStores::addToEven

/**
 * With AVX-512 the inner loop scatters through a vector of addresses, which LLVM would keep across the outer loop's
 * safepoint. Level 4 must then compile the method again without vectorising.
 */
public class JitScatteredStores {
    static Object garbage;

    static void addToEven(int[] values, int times) {
        for (int turn = 0; turn < times; turn++) {
            garbage = new byte[turn];
            for (int i = 0; i < 70; i++) values[2 * i] += i;
        }
    }

    public static void main(String[] args) {
        int[] values = new int[140];
        for (int i = 0; i < 2000; i++) addToEven(values, 4);
        for (int i = 0; i < 140; i++) Check.equal(i % 2 == 0 ? 4000 * i : 0, values[i]);
    }
}
