// Since: 25
// Flags: -Xmn2m --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Critical downcalls, which are given addresses within objects that the collector may move at other times. */
public class CriticalCalls {
    static final MethodHandle MEMSET = critical("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG));
    static Object sink;

    static MethodHandle critical(String name, FunctionDescriptor type, Linker.Option... more) {
        Linker linker = Linker.nativeLinker();
        var options = java.util.Arrays.copyOf(more, more.length + 1);
        options[more.length] = Linker.Option.critical(true);
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), type, options);
    }

    static void fillMiddle(byte value) throws Throwable {
        byte[] bytes = new byte[4];
        MEMSET.invokeExact(MemorySegment.ofArray(bytes).asSlice(1), (int) value, 2L);
        Check.same(new byte[] {0, value, value, 0}, bytes);
    }

    public static void main(String[] args) throws Throwable {
        Thread collector = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 200_000; i++) sink = new byte[1000];
        });
        for (int i = 0; i < 40_000; i++) fillMiddle((byte) i);
        collector.join();

        final int badFileNumber = 9;
        int[] state = {0};
        MethodHandle close = critical("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"));
        Check.equal(-1, (int) close.invokeExact(MemorySegment.ofArray(state), -1));
        Check.equal(badFileNumber, state[0]);
    }
}
