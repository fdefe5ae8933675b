import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs one batch of programs in the interpreter and at each compiled level, and reports each difference. The batch's
 * files are deleted afterwards, unless there was a difference.
 */
final class Comparison {
    private static final int LINES_OF_A_CRASH = 25;

    private final Options options;
    private final Tally tally;
    private final List<Program> programs;
    private final Runner runner;
    private Runner.Outcome expected;
    private boolean hasFailed;

    Comparison(Options options, Tally tally, List<Program> programs) throws IOException {
        this.options = options;
        this.tally = tally;
        this.programs = programs;
        runner = new Runner(Files.createTempDirectory("moka-generator"), options.jdk);
    }

    void run() throws IOException, InterruptedException {
        runner.compile(programs);
        expected = runner.run(Runner.Mode.INTERPRETER, programs);
        int finished = expected.checksums().size();
        if (finished < programs.size()) report(programs.subList(0, finished + 1), Runner.Mode.INTERPRETER, expected);
        long batch = options.batchOf(programs.get(0).seed);
        for (String asked : options.levels) {
            int level = VmFlags.levelFor(asked, batch);
            Runner.Mode mode = Runner.Mode.compiled(level, batch, VmFlags.draw(options, batch, level));
            for (Runner.Mode each : options.usesCache ? mode.savingAndReusing(runner.folder) : List.of(mode)) {
                for (List<Program> rest = programs.subList(0, finished); !rest.isEmpty() && !tally.mustStop(); ) {
                    rest = compare(rest, each);
                }
            }
        }
        tally.addBatch(finished);
        if (hasFailed) return;
        try (Stream<Path> files = Files.walk(runner.folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
        }
    }

    /**
     * Runs the programs in one mode, and reports those that differ from the interpreter. Returns the programs that
     * still have to be run, because one before them ended the VM.
     */
    private List<Program> compare(List<Program> some, Runner.Mode mode) throws IOException, InterruptedException {
        Runner.Outcome actual = runner.run(mode, some, tally.watchingFlags());
        tally.addRun(mode.level(), actual);
        if (mode.reuses() && actual.otherLines().stream().noneMatch(line -> line.endsWith("from the AOT cache"))) {
            hasFailed = true;
            tally.addFailure("No code came from the cache:\n  " + forShell(runner.command(mode, some)) + "\n");
        }
        for (int i = 0; i < some.size() && !tally.mustStop(); i++) {
            String checksum = actual.of(some.get(i));
            if (expected.of(some.get(i)).equals(checksum)) continue;
            report(some.subList(0, i + 1), mode, actual);
            // A VM that cannot start, perhaps over a bad flag, would fail on every program.
            if (checksum == null) return i == 0 && !starts(mode) ? List.of() : some.subList(i + 1, some.size());
        }
        return List.of();
    }

    private boolean starts(Runner.Mode mode) throws IOException, InterruptedException {
        return runner.run(mode, List.of()).otherLines().isEmpty();
    }

    /**
     * Reports that the last program of {@code history} has failed, with commands that reproduce it. The earlier ones
     * may have played a part, through profiles and the heap, so the program is also tried alone.
     */
    private void report(List<Program> history, Runner.Mode mode, Runner.Outcome outcome)
            throws IOException, InterruptedException {
        hasFailed = true;
        Program program = history.get(history.size() - 1);
        Runner.Outcome alone = runner.run(mode, List.of(program));
        boolean failsAlone = alone.of(program) == null || !alone.of(program).equals(expected.of(program));
        List<Program> needed = failsAlone ? List.of(program) : history;

        List<String> lines = new ArrayList<>();
        String checksum = outcome.of(program);
        String fault = checksum == null ? "ends the VM" : "differs from the interpreter";
        String remark = failsAlone ? "" : ", but not when run alone";
        lines.add("Seed %d %s at level %d%s:".formatted(program.seed, fault, mode.level(), remark));
        lines.add(forShell(generatorCommand(needed, mode)));
        lines.add(forShell(runner.command(mode, needed)));
        List<String> output = outcome.otherLines().stream().filter(line -> !tally.wasAskedFor(line)).toList();
        if (checksum == null) lines.addAll(output.subList(0, Math.min(output.size(), LINES_OF_A_CRASH)));
        else lines.addAll(List.of("expected " + expected.of(program), "found    " + checksum));
        tally.addFailure(String.join("\n  ", lines) + "\n");
        if (options.shrinks && failsAlone && mode != Runner.Mode.INTERPRETER) shrink(program.seed, mode);
    }

    private void shrink(long seed, Runner.Mode mode) throws IOException, InterruptedException {
        Runner own = new Runner(runner.folder.resolve("shrunk-" + seed + "-" + mode.level()), options.jdk);
        Program small = Shrinker.shrink(seed, own, mode);
        String command = forShell(own.command(mode, List.of(small)));
        System.out.print("Seed %d, shrunk:%n%s%s%n".formatted(seed, small.source().indent(2), "  " + command));
    }

    private List<String> generatorCommand(List<Program> needed, Runner.Mode mode) {
        List<String> words = new ArrayList<>(List.of("tools/dev", "generate", "--seed", "" + needed.get(0).seed,
                "--count", "" + needed.size(), "--batch", "" + options.batchSize, "--levels", "" + mode.level()));
        if (options.jdk != null) words.addAll(List.of("--jdk", options.jdk.toString()));
        if (options.usesVirtualThreads) words.add("--virtual");
        if (options.stresses) words.add("--stress");
        if (options.usesCache) words.add("--saved");
        if (options.usesAgent) words.add("--agent");
        if (options.countsFates) words.add("--fates");
        if (!options.vmFlags.isEmpty()) words.add("--");
        words.addAll(options.vmFlags);
        return words;
    }

    private static String forShell(List<String> words) {
        return String.join(" ", words.stream()
                .map(word -> word.matches("[\\w/.:=+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'").toList());
    }
}
