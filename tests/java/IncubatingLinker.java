// Up to: 17
// Flags: --add-modules jdk.incubator.foreign --enable-native-access=ALL-UNNAMED
import static jdk.incubator.foreign.CLinker.C_DOUBLE;
import static jdk.incubator.foreign.CLinker.C_INT;
import static jdk.incubator.foreign.CLinker.C_LONG;
import static jdk.incubator.foreign.CLinker.C_POINTER;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import jdk.incubator.foreign.CLinker;
import jdk.incubator.foreign.FunctionDescriptor;
import jdk.incubator.foreign.MemoryAddress;
import jdk.incubator.foreign.MemoryLayout;
import jdk.incubator.foreign.MemorySegment;
import jdk.incubator.foreign.ResourceScope;
import jdk.incubator.foreign.SegmentAllocator;

/** JDK 17's CLinker: downcalls and upcalls, with values in registers and on the stack. */
public class IncubatingLinker {
    static final CLinker LINKER = CLinker.getInstance();
    static final MethodHandle LDEXP = libc("ldexp", MethodType.methodType(double.class, double.class, int.class),
            FunctionDescriptor.of(C_DOUBLE, C_DOUBLE, C_INT));

    static MethodHandle libc(String name, MethodType type, FunctionDescriptor function) {
        return LINKER.downcallHandle(CLinker.systemLookup().lookup(name).orElseThrow(), type, function);
    }

    static double sum(long a, long b, long c, long d, long e, long f, int onStack, double g, MemoryAddress address) {
        System.gc();
        return a + b + c + d + e + f + onStack + g + address.toRawLongValue();
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 5000; i++) Check.equal(8.0 * i, (double) LDEXP.invokeExact((double) i, 3));

        try (ResourceScope scope = ResourceScope.newConfinedScope()) {
            MethodHandle ldiv = libc("ldiv", MethodType.methodType(MemorySegment.class, long.class, long.class),
                    FunctionDescriptor.of(MemoryLayout.structLayout(C_LONG, C_LONG), C_LONG, C_LONG));
            var quotient = (MemorySegment) ldiv.invokeExact(SegmentAllocator.ofScope(scope), 47L, 5L);
            Check.same(new long[] {9, 2}, quotient.toLongArray());

            var type = MethodType.methodType(double.class, long.class, long.class, long.class, long.class, long.class,
                    long.class, int.class, double.class, MemoryAddress.class);
            var function = FunctionDescriptor.of(C_DOUBLE, C_LONG, C_LONG, C_LONG, C_LONG, C_LONG, C_LONG, C_INT,
                    C_DOUBLE, C_POINTER);
            MethodHandle target = MethodHandles.lookup().findStatic(IncubatingLinker.class, "sum", type);
            MethodHandle throughC = LINKER.downcallHandle(LINKER.upcallStub(target, function, scope), type, function);
            Check.equal(1121.5, (double) throughC.invokeExact(1L, 2L, 3L, 4L, 5L, 6L, 100, 0.5, MemoryAddress.ofLong(1000)));
        }
    }
}
