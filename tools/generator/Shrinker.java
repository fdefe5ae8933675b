import java.io.IOException;
import java.util.List;

/** Reduces a failing program to the statements that the failure needs. */
final class Shrinker {
    private Shrinker() {}

    /**
     * Tries to delete runs of statements, first long and then ever shorter ones, and keeps each deletion after which
     * the program still fails. The result is left compiled in the runner's folder.
     */
    static Program shrink(long seed, Runner runner, Runner.Mode mode) throws IOException, InterruptedException {
        Program program = Writer.write(seed);
        for (int length = (program.statements().size() + 1) / 2; length > 0; length /= 2) {
            for (int start = 0; start < program.statements().size(); ) {
                List<Program.Statement> all = program.statements();
                List<Program.Statement> cut = all.subList(start, Math.min(start + length, all.size()));
                cut.forEach(statement -> statement.isDeleted = true);
                if (fails(program, runner, mode)) continue;
                cut.forEach(statement -> statement.isDeleted = false);
                start += length;
            }
        }
        runner.compile(List.of(program));
        return program;
    }

    private static boolean fails(Program program, Runner runner, Runner.Mode mode)
            throws IOException, InterruptedException {
        List<Program> alone = List.of(program);
        runner.compile(alone);
        String expected = runner.run(Runner.Mode.INTERPRETER, alone).of(program);
        return expected != null && !expected.equals(runner.run(mode, alone).of(program));
    }
}
