// Since: 25
// Flags: -Xmn2m --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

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

    static void makeUpcall() throws Throwable {
        Linker linker = Linker.nativeLinker();
        var type = FunctionDescriptor.ofVoid();
        MemorySegment upcall = linker.upcallStub(MethodHandles.empty(type.toMethodType()), type, Arena.global());
        linker.downcallHandle(upcall, type, Linker.Option.critical(false)).invokeExact();
    }

    static void upcallIsRefused() throws Exception {
        Process child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-XX:ErrorFile=/dev/null",
                "-XX:-CreateCoredumpOnCrash", "-cp", System.getProperty("java.class.path"), "CriticalCalls", "upcall")
                .redirectErrorStream(true).start();
        String output = new String(child.getInputStream().readAllBytes());
        Check.that(child.waitFor() != 0 && output.contains("a critical function has called Java"), "it printed " + output);
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            makeUpcall();
            return;
        }
        upcallIsRefused();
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
