import java.util.ArrayList;
import java.util.List;

/** A generated program. Its text is a tree of statements, so that the shrinker can leave any of them out. */
final class Program {
    /** A piece of the program's text, whose parts are strings and nested statements. */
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

    /** The statements that have not been deleted, with outer ones before those nested in them. */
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
