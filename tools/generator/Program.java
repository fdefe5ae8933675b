import java.util.ArrayList;
import java.util.List;

/** A generated program: text in which any statement can be left out. */
final class Program {
    /** Its parts are strings and other statements. */
    static final class Statement {
        final List<Object> parts = new ArrayList<>();
        boolean isDeleted;

        String text() {
            StringBuilder text = new StringBuilder();
            print(this, text, 0);
            return text.toString();
        }
    }

    final long seed;
    final boolean isBytecode;
    final Statement root = new Statement();

    Program(long seed, boolean isBytecode) {
        this.seed = seed;
        this.isBytecode = isBytecode;
    }

    String name() { return "Program" + seed; }

    String source() { return root.text(); }

    private static void print(Statement statement, StringBuilder text, int depth) {
        for (Object part : statement.parts) {
            if (!(part instanceof Statement inner)) {
                text.append(part);
            } else if (!inner.isDeleted) {
                text.append('\n').append("    ".repeat(depth + 2));
                print(inner, text, depth + 1);
            }
        }
    }

    /** Those that are still there, outer ones first. */
    List<Statement> statements() {
        List<Statement> found = new ArrayList<>(List.of(root));
        for (int i = 0; i < found.size(); i++) {
            for (Object part : found.get(i).parts) {
                if (part instanceof Statement inner && !inner.isDeleted) found.add(inner);
            }
        }
        return found.subList(1, found.size());
    }
}
