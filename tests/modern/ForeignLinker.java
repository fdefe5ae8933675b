// Flags: -Xmn2m --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Downcalls into the C library, and upcalls. Where libc has no function of a shape, an upcall stands in for one. */
public class ForeignLinker {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle LABS = libc("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    static final MethodHandle LDEXP = libc("ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT));
    static final MemoryLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
    static Object sink;

    static MethodHandle libc(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().find(name).orElseThrow(), type, options);
    }

    static MemorySegment upcall(String method, FunctionDescriptor type, Arena arena) {
        try {
            return LINKER.upcallStub(MethodHandles.lookup().findStatic(ForeignLinker.class, method, type.toMethodType()), type, arena);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static MemorySegment text(Arena arena, String text) {
        return arena.allocate(text.length() + 1).copyFrom(MemorySegment.ofArray(text.getBytes(StandardCharsets.US_ASCII)));
    }

    static double call(int i) throws Throwable {
        return (double) LDEXP.invokeExact((double) (long) LABS.invokeExact((long) -i), 1);
    }

    static void hotCallsDuringCollections() throws Throwable {
        Thread collector = Thread.ofPlatform().start(() -> {
            for (int i = 0; i < 200_000; i++) sink = new byte[1000];
        });
        for (int i = 0; i < 50_000; i++) Check.equal(2.0 * i, call(i));
        collector.join();
    }

    static void structInTwoRegisters(Arena arena) throws Throwable {
        var quotient = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
        var result = (MemorySegment) libc("ldiv", FunctionDescriptor.of(quotient, JAVA_LONG, JAVA_LONG)).invokeExact((SegmentAllocator) arena, 47L, 5L);
        Check.same(new long[] {9, 2}, result.toArray(JAVA_LONG));
    }

    static void variadicWithStackArguments(Arena arena) throws Throwable {
        var type = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_DOUBLE)
                .appendArgumentLayouts(Collections.nCopies(6, JAVA_INT).toArray(MemoryLayout[]::new));
        MemorySegment buffer = arena.allocate(64);
        int length = (int) libc("sprintf", type, Linker.Option.firstVariadicArg(2)).invokeExact(buffer, text(arena, "%.1f %d%d%d%d%d%d"), 2.5, 1, 2, 3, 4, 5, 6);
        Check.same("2.5 123456", new String(buffer.asSlice(0, length).toArray(JAVA_BYTE), StandardCharsets.US_ASCII));
    }

    static void errnoIsCaptured(Arena arena) throws Throwable {
        final int badFileNumber = 9;
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        MethodHandle close = libc("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"));
        Check.equal(-1, (int) close.invokeExact(state, -1));
        Check.equal(badFileNumber, state.get(JAVA_INT, 0));
    }

    static MemorySegment mix(long a, long b, long c, long d, long e, long f, byte onStack, float g, MemorySegment pair) {
        System.gc();
        MemorySegment result = Arena.ofAuto().allocate(MIXED);
        result.set(JAVA_DOUBLE, 0, pair.get(JAVA_DOUBLE, 0) + g);
        result.set(JAVA_LONG, 8, pair.get(JAVA_LONG, 8) + a + b + c + d + e + f + onStack);
        return result;
    }

    static void upcallWithEveryKindOfPlace(Arena arena) throws Throwable {
        var type = FunctionDescriptor.of(MIXED, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_BYTE, JAVA_FLOAT, MIXED);
        MemorySegment pair = arena.allocate(MIXED);
        pair.set(JAVA_DOUBLE, 0, 0.25);
        pair.set(JAVA_LONG, 8, 1000);
        var result = (MemorySegment) LINKER.downcallHandle(upcall("mix", type, arena), type)
                .invokeExact((SegmentAllocator) arena, 1L, 2L, 3L, 4L, 5L, 6L, (byte) -100, 1.5f, pair);
        Check.equal(1.75, result.get(JAVA_DOUBLE, 0));
        Check.equal(921, result.get(JAVA_LONG, 8));
    }

    static volatile Thread attached;

    static MemorySegment noteThread(MemorySegment argument) {
        attached = Thread.currentThread();
        return argument;
    }

    static void runOnNativeThread(String method, Arena arena) throws Throwable {
        MemorySegment id = arena.allocate(JAVA_LONG);
        MemorySegment body = upcall(method, FunctionDescriptor.of(ADDRESS, ADDRESS), arena);
        Check.equal(0, (int) libc("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS))
                .invokeExact(id, MemorySegment.NULL, body, MemorySegment.NULL));
        Check.equal(0, (int) libc("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS))
                .invokeExact(id.get(JAVA_LONG, 0), MemorySegment.NULL));
    }

    static void upcallAttachesItsThread(Arena arena) throws Throwable {
        runOnNativeThread("noteThread", arena);
        Check.same(List.of(true, false), List.of(attached.isDaemon(), attached.isAlive()));
    }

    static int threadKey;

    static MemorySegment setThreadKey(MemorySegment argument) {
        try {
            Check.equal(0, (int) libc("pthread_setspecific", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG)).invokeExact(threadKey, 1L));
            return argument;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static void upcallFromAnEndingThread(Arena arena) throws Throwable {
        MemorySegment key = arena.allocate(JAVA_INT);
        Check.equal(0, (int) libc("pthread_key_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS))
                .invokeExact(key, upcall("noteThread", FunctionDescriptor.of(ADDRESS, ADDRESS), arena)));
        threadKey = key.get(JAVA_INT, 0);
        attached = null;
        runOnNativeThread("setThreadKey", arena);
        Check.that(!attached.isAlive(), "the thread that ran the key's destructor has been detached");
    }

    static Arena arenaOfOneCall;

    static double closeOwnArena() {
        arenaOfOneCall.close();
        upcall("noteThread", FunctionDescriptor.of(ADDRESS, ADDRESS), Arena.ofAuto());
        return 2.5;
    }

    static void upcallMayFreeItself() throws Throwable {
        var type = FunctionDescriptor.of(JAVA_DOUBLE);
        arenaOfOneCall = Arena.ofConfined();
        MemorySegment function = MemorySegment.ofAddress(upcall("closeOwnArena", type, arenaOfOneCall).address());
        Check.equal(2.5, (double) LINKER.downcallHandle(function, type).invokeExact());
    }

    static volatile double one = 1;

    static void floatModeStaysJavas() throws Throwable {
        final int roundUpwards = 0x800;
        Check.equal(0, (int) libc("fesetround", FunctionDescriptor.of(JAVA_INT, JAVA_INT)).invokeExact(roundUpwards));
        Check.equal(1.0, one + 1e-30);
    }

    static int compare(MemorySegment first, MemorySegment second) {
        Thread.yield();
        return Integer.compare(first.reinterpret(4).get(JAVA_INT, 0), second.reinterpret(4).get(JAVA_INT, 0));
    }

    static String sortInC() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment numbers = arena.allocate(16, 4).copyFrom(MemorySegment.ofArray(new int[] {3, 1, 4, 2}));
            libc("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
                    .invokeExact(numbers, 4L, 4L, upcall("compare", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS), arena));
            return Arrays.toString(numbers.toArray(JAVA_INT));
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Throwable {
        hotCallsDuringCollections();
        try (Arena arena = Arena.ofShared()) {
            structInTwoRegisters(arena);
            variadicWithStackArguments(arena);
            errnoIsCaptured(arena);
            upcallWithEveryKindOfPlace(arena);
            upcallAttachesItsThread(arena);
            upcallFromAnEndingThread(arena);
        }
        upcallMayFreeItself();
        floatModeStaysJavas();
        Check.same("[1, 2, 3, 4]", Virtual.start(ForeignLinker::sortInC).get());
    }
}
