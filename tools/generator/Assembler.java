import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Turns the text that grammar/bytecode.txt describes into a class file, of a version that allows jsr. */
final class Assembler {
    private static final List<String> PARAMETERS = List.of("this", "turn", "x", "given", "input");
    private static final int FIRST_NAMED_SLOT = 8;
    private static final int MAX_STACK = 64; // Fixed, since ASM miscounts the depth where a subroutine never returns.

    private final ClassWriter writer = new ClassWriter(0);
    private final Iterator<String> words;
    private final Map<String, Label> labels = new HashMap<>();
    private final Map<String, Integer> slots = new HashMap<>();
    private MethodVisitor code;
    private int maxLocals;

    private Assembler(String text) { words = List.of(text.strip().split("\\s+")).iterator(); }

    static byte[] assemble(String text) {
        Assembler assembler = new Assembler(text);
        while (assembler.words.hasNext()) assembler.add(assembler.next());
        return assembler.writer.toByteArray();
    }

    private String next() { return words.next(); }
    private int nextInt() { return Integer.parseInt(next()); }
    private Label label(String name) { return labels.computeIfAbsent(name, unused -> new Label()); }
    private Label[] nextLabels(int count) {
        return IntStream.range(0, count).mapToObj(i -> label(next())).toArray(Label[]::new);
    }

    private int nextSlot() {
        int slot = slotOf(next());
        maxLocals = Math.max(maxLocals, slot + 2);
        return slot;
    }

    /** The slot of a local. Each new name gets two slots of its own, so that it can hold any type. */
    private int slotOf(String name) {
        if (Character.isDigit(name.charAt(0))) return Integer.parseInt(name);
        if (PARAMETERS.contains(name)) return PARAMETERS.indexOf(name);
        return slots.computeIfAbsent(name, unused -> FIRST_NAMED_SLOT + 2 * slots.size());
    }

    private static int constantNamed(String name) {
        try {
            return Opcodes.class.getField(name.toUpperCase(Locale.ROOT)).getInt(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the grammar gave the unknown word " + name, e);
        }
    }

    private void add(String word) {
        switch (word) {
            case "class" -> writer.visit(V1_5, ACC_PUBLIC | ACC_SUPER, next(), null, "Support", null);
            case "method" -> {
                code = writer.visitMethod(constantNamed("acc_" + next()), nextMember(), next(), null, null);
                labels.clear();
                slots.clear();
                maxLocals = PARAMETERS.size();
            }
            case "end" -> code.visitMaxs(MAX_STACK, maxLocals);
            case "catch" -> code.visitTryCatchBlock(label(next()), label(next()), label(next()), next());
            case "finally" -> code.visitTryCatchBlock(label(next()), label(next()), label(next()), null);
            default -> {
                if (word.endsWith(":")) code.visitLabel(label(word.substring(0, word.length() - 1)));
                else addInstruction(constantNamed(word));
            }
        }
    }

    /** The grammar writes a constructor's name as (init), since angle brackets mark its rules. */
    private String nextMember() { return next().replace("(init)", "<init>"); }

    private void addInstruction(int opcode) {
        switch (opcode) {
            case LDC -> code.visitLdcInsn(number(next()));
            case IINC -> code.visitIincInsn(nextSlot(), nextInt());
            case ILOAD, LLOAD, FLOAD, DLOAD, ALOAD, ISTORE, LSTORE, FSTORE, DSTORE, ASTORE, RET ->
                    code.visitVarInsn(opcode, nextSlot());
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD -> code.visitFieldInsn(opcode, next(), next(), next());
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE ->
                    code.visitMethodInsn(opcode, next(), nextMember(), next(), opcode == INVOKEINTERFACE);
            case NEW, ANEWARRAY, CHECKCAST, INSTANCEOF -> code.visitTypeInsn(opcode, next());
            case NEWARRAY -> code.visitIntInsn(opcode, constantNamed("t_" + next()));
            case TABLESWITCH -> {
                int low = nextInt(), count = nextInt();
                code.visitTableSwitchInsn(low, low + count - 1, label(next()), nextLabels(count));
            }
            case LOOKUPSWITCH -> {
                int[] keys = IntStream.range(0, nextInt()).map(i -> nextInt()).toArray();
                code.visitLookupSwitchInsn(label(next()), keys, nextLabels(keys.length));
            }
            default -> {
                boolean jumps = opcode >= IFEQ && opcode <= JSR || opcode == IFNULL || opcode == IFNONNULL;
                if (jumps) code.visitJumpInsn(opcode, label(next()));
                else code.visitInsn(opcode);
            }
        }
    }

    private static Object number(String word) {
        String digits = word.substring(0, word.length() - 1);
        return switch (word.charAt(digits.length())) {
            case 'L' -> Long.valueOf(digits);
            case 'F' -> Float.valueOf(digits);
            case 'D' -> Double.valueOf(digits);
            default -> Integer.valueOf(word);
        };
    }
}
