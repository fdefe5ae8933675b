// A switch-based interpreter, and a lexer with enum and string switches.
import java.util.concurrent.Callable;

public class BytecodeMachine implements Callable<Long> {
    enum Kind { NUMBER, WORD, SPACE, SYMBOL }

    private static final int PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, MULTIPLY = 4, XOR = 5, LESS = 6, JUMP_IF = 7, SHIFT = 8, END = 9;
    private final int[] code = {LOAD, 1, PUSH, 31, MULTIPLY, LOAD, 0, XOR, LOAD, 1, PUSH, 7, SHIFT, ADD, STORE, 1,
        LOAD, 0, PUSH, 1, ADD, STORE, 0, LOAD, 0, PUSH, 300_000, LESS, JUMP_IF, 0, END};
    private final String source = "while count < 100 { if total > 42 return total else total = total + count } ".repeat(6000);

    private long execute() {
        long[] stack = new long[16], variables = new long[2];
        for (int pc = 0, top = 0; ; ) {
            switch (code[pc++]) {
                case PUSH -> stack[top++] = code[pc++];
                case LOAD -> stack[top++] = variables[code[pc++]];
                case STORE -> variables[code[pc++]] = stack[--top];
                case ADD -> stack[--top - 1] += stack[top];
                case MULTIPLY -> stack[--top - 1] *= stack[top];
                case XOR -> stack[--top - 1] ^= stack[top];
                case SHIFT -> stack[--top - 1] >>>= stack[top];
                case LESS -> stack[--top - 1] = stack[top - 1] < stack[top] ? 1 : 0;
                case JUMP_IF -> pc = stack[--top] != 0 ? code[pc] : pc + 1;
                default -> { return variables[1]; }
            }
        }
    }

    private static Kind kindOf(char c) {
        return Character.isDigit(c) ? Kind.NUMBER : Character.isLetter(c) ? Kind.WORD : c == ' ' ? Kind.SPACE : Kind.SYMBOL;
    }

    @Override
    public Long call() {
        long sum = execute();
        for (int start = 0, end = 0; start < source.length(); start = end) {
            Kind kind = kindOf(source.charAt(start));
            while (end < source.length() && kindOf(source.charAt(end)) == kind) end++;
            sum = sum * 31 + switch (kind) {
                case NUMBER -> Integer.parseInt(source, start, end, 10);
                case WORD -> switch (source.substring(start, end)) {
                    case "if", "else" -> 1;
                    case "while" -> 2;
                    case "return" -> 3;
                    default -> 4;
                };
                case SYMBOL -> source.charAt(start);
                case SPACE -> 0;
            };
        }
        return sum;
    }
}
