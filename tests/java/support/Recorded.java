import java.lang.instrument.ClassFileTransformer;
import java.lang.management.ManagementFactory;
import java.security.ProtectionDomain;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.org.objectweb.asm.ClassReader;
import jdk.internal.org.objectweb.asm.ClassVisitor;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** The program that tests/monitoring/test_recorder.py records. Its argument names what it does. */
public class Recorded {
    static final class Door {}

    static long cpuMillis() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1_000_000;
    }

    static void work() throws ReflectiveOperationException {
        for (int i = 1; i <= 5000 || cpuMillis() <= 2000; i++) {
            for (int k = 0; k < 10; k++) Workload.round(i);
            if (i % 1000 == 0) Workload.replacePlugin();
        }
    }

    /** Adds an offset to the line numbers of a class that is retransformed, which tells its versions apart. */
    static final class LineShifter implements ClassFileTransformer {
        int offset;

        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
            if (old == null) return null;
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(file).accept(new ClassVisitor(Opcodes.ASM8, writer) {
                @Override
                public MethodVisitor visitMethod(int flags, String id, String type, String generic, String[] thrown) {
                    return new MethodVisitor(api, super.visitMethod(flags, id, type, generic, thrown)) {
                        @Override
                        public void visitLineNumber(int line, Label start) {
                            super.visitLineNumber(line + offset, start);
                        }
                    };
                }
            }, 0);
            return writer.toByteArray();
        }
    }

    /** Runs version n of Workload with 1000 n added to its lines. Each is freed, so the next may take its addresses. */
    static void redefine() throws Exception {
        LineShifter shifter = new LineShifter();
        TestAgent.instrumentation.addTransformer(shifter, true);
        for (int version = 1; version <= 20; version++) {
            shifter.offset = 1000 * version;
            TestAgent.instrumentation.retransformClasses(Workload.class);
            System.gc();
            long end = cpuMillis() + 50;
            while (cpuMillis() < end) Workload.round(version);
        }
    }

    static void passThrough(Door door) {
        synchronized (door) {
            Workload.sink = door;
        }
    }

    static void block() throws InterruptedException {
        Door door = new Door();
        Thread visitor = new Thread(() -> passThrough(door), "visitor \u20ac\ud83d\ude00");
        synchronized (door) {
            visitor.start();
            while (visitor.getState() != Thread.State.BLOCKED) Thread.yield();
            Thread.sleep(50);
        }
        visitor.join();
        synchronized (door) {
            door.wait(40);
        }
        LockSupport.parkNanos(door, 30_000_000);
    }

    static void collectAtDepth(int depth) {
        if (depth > 0) {
            collectAtDepth(depth - 1);
            return;
        }
        for (int i = 0; i < 20_000; i++) Workload.allocate();
        System.gc();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "work" -> work();
            case "redefine" -> redefine();
            case "block" -> block();
            case "deep" -> collectAtDepth(100);
            case "collect" -> {
                // Each collection is a few events, so this makes many chunks.
                for (int i = 0; i < 3_000_000; i++) Workload.sink = new byte[1000];
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
