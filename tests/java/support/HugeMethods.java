import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * For each argument SHAPE-COUNT, writes SHAPE-COUNT.jar. Its class Huge has a method run(x, array) that repeats one
 * shape of code, and a main method that prints run(1, new int[] {1, 0}).
 */
public class HugeMethods {
    private static final String RUN = "(I[I)I";
    private static final int X = 0, ARRAY = 1;

    private final ClassWriter type = new ClassWriter(0);
    private final int count;
    private MethodVisitor code;
    private int locals = 2;

    private HugeMethods(int count) {
        this.count = count;
    }

    public static void main(String[] args) throws IOException {
        for (String name : args) {
            String[] parts = name.split("-");
            try (var jar = new JarOutputStream(new FileOutputStream(name + ".jar"))) {
                jar.putNextEntry(new JarEntry("Huge.class"));
                jar.write(new HugeMethods(Integer.parseInt(parts[1])).write(parts[0]));
            }
        }
    }

    private byte[] write(String shape) {
        type.visit(shape.startsWith("subroutine") ? V1_6 : V17, ACC_PUBLIC, "Huge", null, "java/lang/Object", null);
        method("run", RUN, () -> {
            switch (shape) {
                case "chain" -> chain();
                case "branches" -> repeat(this::branch);
                case "arrays" -> repeat(i -> addElement());
                case "table" -> table();
                case "calls" -> repeat(i -> call());
                case "allocations" -> repeat(i -> allocate());
                case "switch" -> tableSwitch();
                case "loops" -> repeat(i -> closeLoop(openLoop()));
                case "nest" -> nest();
                case "states" -> stateMachine();
                case "joins" -> switchInLoop();
                case "catches" -> repeat(i -> tryAndCatch(1, 1));
                case "handlers" -> tryAndCatch(count, count);
                case "locals" -> liveLocals();
                case "frame" -> {
                    locals = 65535;
                    repeat(i -> code.visitInsn(NOP));
                }
                case "locks" -> locks();
                case "jumps" -> jumpsBackwards();
                case "subroutineCalls" -> callsOfSubroutine(count, 1);
                case "subroutineBranches" -> callsOfSubroutine(25, count);
                case "inlining" -> passOn("next" + count);
                default -> throw new IllegalArgumentException(shape);
            }
        });
        if (shape.equals("inlining")) repeat(i -> method("next" + (i + 1), RUN, () -> passOn("next" + i)));
        method("next0", RUN, () -> code.visitIincInsn(X, 1));
        writeMain();
        return type.toByteArray();
    }

    private void method(String name, String descriptor, Runnable body) {
        code = type.visitMethod(ACC_STATIC, name, descriptor, null, null);
        body.run();
        code.visitVarInsn(ILOAD, X);
        code.visitInsn(IRETURN);
        code.visitMaxs(6, locals);
        locals = 2;
    }

    private void writeMain() {
        code = type.visitMethod(ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V", null, null);
        code.visitFieldInsn(GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;");
        instructions(ICONST_1, ICONST_2);
        code.visitIntInsn(NEWARRAY, T_INT);
        instructions(DUP, ICONST_0, ICONST_1, IASTORE);
        code.visitMethodInsn(INVOKESTATIC, "Huge", "run", RUN, false);
        code.visitMethodInsn(INVOKEVIRTUAL, "java/io/PrintStream", "println", "(I)V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(6, 1);
    }

    private void repeat(IntConsumer part) {
        for (int i = 0; i < count; i++) part.accept(i);
    }

    private void instructions(int... opcodes) {
        for (int opcode : opcodes) code.visitInsn(opcode);
    }

    private Label place(Label label) {
        code.visitLabel(label);
        code.visitFrame(F_SAME, 0, null, 0, null);
        code.visitInsn(NOP);
        return label;
    }

    private void chain() {
        code.visitVarInsn(ILOAD, X);
        repeat(i -> {
            code.visitVarInsn(ILOAD, X);
            code.visitInsn(i % 2 == 0 ? IMUL : IADD);
        });
        code.visitVarInsn(ISTORE, X);
    }

    private void branch(int bound) {
        Label after = new Label();
        code.visitVarInsn(ILOAD, X);
        code.visitIntInsn(SIPUSH, bound);
        code.visitJumpInsn(IF_ICMPLT, after);
        code.visitIincInsn(X, 1);
        place(after);
    }

    /** An array's initialiser, which is one long block of stores. Then x is set to the element that it selects. */
    private void table() {
        code.visitIntInsn(SIPUSH, count);
        code.visitIntInsn(NEWARRAY, T_INT);
        repeat(i -> {
            code.visitInsn(DUP);
            code.visitIntInsn(SIPUSH, i);
            code.visitVarInsn(ILOAD, X);
            code.visitInsn(IASTORE);
            if (i % 10 == 0) code.visitIincInsn(X, 3);
        });
        code.visitVarInsn(ILOAD, X);
        code.visitIntInsn(SIPUSH, count);
        instructions(IREM, IALOAD);
        code.visitVarInsn(ISTORE, X);
    }

    private void addElement() {
        code.visitVarInsn(ALOAD, ARRAY);
        code.visitVarInsn(ILOAD, X);
        instructions(DUP2, DUP2, IALOAD, IASTORE, IALOAD);
        code.visitVarInsn(ISTORE, X);
    }

    /** Of a native method, which is never inlined. */
    private void call() {
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Thread", "yield", "()V", false);
    }

    private void passOn(String callee) {
        code.visitVarInsn(ILOAD, X);
        code.visitVarInsn(ALOAD, ARRAY);
        code.visitMethodInsn(INVOKESTATIC, "Huge", callee, RUN, false);
        code.visitVarInsn(ISTORE, X);
    }

    private void allocate() {
        code.visitInsn(ICONST_1);
        code.visitIntInsn(NEWARRAY, T_INT);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/Thread", "holdsLock", "(Ljava/lang/Object;)Z", false);
        code.visitInsn(POP);
    }

    private Label[] labels() {
        Label[] labels = new Label[count];
        repeat(i -> labels[i] = new Label());
        return labels;
    }

    private void tableSwitch() {
        Label[] cases = labels();
        code.visitVarInsn(ILOAD, X);
        code.visitTableSwitchInsn(0, count - 1, cases[0], cases);
        repeat(i -> {
            place(cases[i]);
            code.visitIincInsn(X, 1);
        });
    }

    private Label openLoop() {
        Label header = place(new Label());
        code.visitIincInsn(X, 1);
        return header;
    }

    private void closeLoop(Label header) {
        code.visitVarInsn(ILOAD, X);
        code.visitJumpInsn(IFLT, header);
    }

    private void nest() {
        Label[] headers = new Label[count];
        repeat(i -> headers[i] = openLoop());
        repeat(i -> closeLoop(headers[count - 1 - i]));
    }

    /** Each state can be the first, and can lead to both of its neighbours. */
    private void stateMachine() {
        Label[] states = labels();
        code.visitVarInsn(ILOAD, X);
        code.visitTableSwitchInsn(0, count - 1, states[0], states);
        repeat(i -> {
            place(states[i]);
            code.visitIincInsn(X, 1);
            closeLoop(states[Math.max(i - 1, 0)]);
        });
    }

    /** A long loop around a switch. Each case changes one of many locals, so that each of those needs a phi. */
    private void switchInLoop() {
        int values = 40, counter = 2 + values;
        locals = counter + 1;
        Object[] types = new Object[locals];
        Arrays.fill(types, INTEGER);
        types[ARRAY] = "[I";
        for (int local = 2; local <= counter; local++) {
            code.visitLdcInsn(local == counter ? 3_000_000 : local);
            code.visitVarInsn(ISTORE, local);
        }
        Label header = new Label(), done = new Label();
        Label[] cases = labels();
        code.visitLabel(header);
        code.visitFrame(F_FULL, locals, types, 0, null);
        code.visitIincInsn(counter, -1);
        code.visitVarInsn(ILOAD, counter);
        code.visitJumpInsn(IFLT, done);
        code.visitVarInsn(ILOAD, counter);
        code.visitIntInsn(SIPUSH, count);
        code.visitInsn(IREM);
        code.visitTableSwitchInsn(0, count - 1, cases[0], cases);
        repeat(i -> {
            place(cases[i]);
            code.visitIincInsn(2 + i % values, i % 100);
            code.visitJumpInsn(GOTO, header);
        });
        place(done);
        code.visitVarInsn(ILOAD, X);
        for (int local = 2; local < counter; local++) {
            code.visitVarInsn(ILOAD, local);
            code.visitInsn(IADD);
        }
        code.visitVarInsn(ISTORE, X);
    }

    private void tryAndCatch(int calls, int handlers) {
        Label start = new Label(), end = new Label(), handler = new Label(), after = new Label();
        for (int i = 0; i < handlers; i++) code.visitTryCatchBlock(start, end, handler, "java/lang/Error");
        code.visitLabel(start);
        for (int i = 0; i < calls; i++) call();
        code.visitLabel(end);
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(handler);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Error"});
        code.visitInsn(POP);
        code.visitIincInsn(X, 1);
        place(after);
    }

    /** Each is live across all later calls. */
    private void liveLocals() {
        locals += count;
        repeat(i -> {
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Thread", "interrupted", "()Z", false);
            code.visitVarInsn(ISTORE, 2 + i);
        });
        code.visitVarInsn(ILOAD, X);
        repeat(i -> {
            code.visitVarInsn(ILOAD, 2 + i);
            code.visitInsn(IADD);
        });
        code.visitVarInsn(ISTORE, X);
    }

    private void locks() {
        for (int opcode : new int[] {MONITORENTER, MONITOREXIT}) {
            repeat(i -> {
                code.visitVarInsn(ALOAD, ARRAY);
                code.visitInsn(opcode);
            });
        }
    }

    private void callsOfSubroutine(int calls, int branches) {
        Label subroutine = new Label(), after = new Label();
        int returnAddress = locals++;
        for (int i = 0; i < calls; i++) code.visitJumpInsn(JSR, subroutine);
        code.visitJumpInsn(GOTO, after);
        code.visitLabel(subroutine);
        code.visitVarInsn(ASTORE, returnAddress);
        for (int i = 0; i < branches; i++) branch(i);
        code.visitVarInsn(RET, returnAddress);
        place(after);
    }

    /** The blocks run from the last to the first, which is the worst order for a backward analysis. */
    private void jumpsBackwards() {
        Label[] blocks = labels();
        Label after = new Label();
        code.visitJumpInsn(GOTO, blocks[count - 1]);
        repeat(i -> {
            place(blocks[i]);
            code.visitJumpInsn(GOTO, i == 0 ? after : blocks[i - 1]);
        });
        place(after);
    }
}
