import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Writes random programs, and checks that each compiled level computes what the interpreter does. */
public final class Generator {
    private static final String USAGE = """
            Usage: tools/dev generate [OPTIONS] [-- VM FLAGS]
              --seed N    the first program (1)
              --count N   how many programs, with consecutive seeds (20)
              --levels L  the top levels to compare with the interpreter (1,3,4)
              --stress    collect and deoptimise often, and verify the heap
              --fates     count the fates that escape analysis gives to allocations, and require all four
              --shrink    cut a failing program down to the statements that matter
              --print     only print the programs
            """;
    private static final int PROGRAMS_IN_A_BATCH = 50;
    private static final List<String> INTERPRETER = List.of("-Xint");
    private static final List<String> COMPILERS =
            List.of("-Xbatch", "-XX:CompileThresholdScaling=0.05", "-XX:+AbortOnBailout", "-XX:+VerifyIR");
    private static final List<String> STRESS = List.of("-XX:StressGC=100000", "-XX:StressDeopt=1000", "-XX:+VerifyHeap");
    private static final List<String> FATES = List.of("scalar", "partial", "stack", "heap");
    private static final Pattern FATE = Pattern.compile("\\b(" + String.join("|", FATES) + ")\\b");
    private static final List<String> CALLEES =
            List.of("read", "bump", "link", "scramble", "recurse", "sum", "keepIf", "readThenThrow", "visit");

    private long seed = 1, count = 20;
    private List<String> levels = List.of("1", "3", "4");
    private boolean countsFates, shrinks, onlyPrints;
    private final List<String> flags = new ArrayList<>(COMPILERS);
    private final Map<String, Integer> fates = new TreeMap<>();
    private Runner runner;
    private int failures;

    public static void main(String[] args) throws Exception {
        Generator generator = new Generator();
        try {
            generator.parse(args);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            System.err.print((e instanceof IllegalArgumentException ? e.getMessage() : "A value is missing") + "\n" + USAGE);
            System.exit(2);
        }
        System.exit(generator.run() ? 0 : 1);
    }

    private void parse(String[] args) {
        for (int i = 0; i < args.length; i++) {
            switch (args[i]) {
                case "--seed" -> seed = Long.parseUnsignedLong(args[++i]);
                case "--count" -> count = Integer.parseUnsignedInt(args[++i]);
                case "--levels" -> levels = List.of(args[++i].split(","));
                case "--stress" -> flags.addAll(STRESS);
                case "--fates" -> countsFates = true;
                case "--shrink" -> shrinks = true;
                case "--print" -> onlyPrints = true;
                case "--" -> flags.addAll(Arrays.asList(args).subList(i + 1, i = args.length));
                case "--help" -> {
                    System.out.print(USAGE);
                    System.exit(0);
                }
                default -> throw new IllegalArgumentException("Unknown option " + args[i]);
            }
        }
    }

    private boolean run() throws IOException, InterruptedException {
        Grammar grammar = new Grammar();
        if (onlyPrints) {
            for (long next = seed; next < seed + count; next++) System.out.print(Writer.write(grammar, next).source());
            return true;
        }
        Path folder = Files.createTempDirectory("moka-generator");
        runner = new Runner(System.getProperty("moka"), folder);
        for (long first = seed; first < seed + count; first += PROGRAMS_IN_A_BATCH) {
            long end = Math.min(first + PROGRAMS_IN_A_BATCH, seed + count);
            check(LongStream.range(first, end).mapToObj(next -> Writer.write(grammar, next)).toList());
            System.out.printf("%d of %d programs, %d failures%n", end - seed, count, failures);
        }
        if (countsFates) System.out.println("Fates of allocations: " + fates);
        if (failures == 0) delete(folder);
        return failures == 0 && (!countsFates || fates.keySet().containsAll(FATES));
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) Files.delete(file);
        }
    }

    /** Level 3 calls Support's small methods and level 4 inlines them, or the other way round in every other batch. */
    private List<String> flagsFor(String level, long firstSeed) {
        List<String> all = new ArrayList<>(flags);
        all.add("-XX:TieredStopAtLevel=" + level);
        if (countsFates) all.addAll(List.of("-XX:+PrintEscapeAnalysis", "-XX:PrintFilter=Program*::*"));
        if (level.equals("4") == (firstSeed / PROGRAMS_IN_A_BATCH % 2 == 1)) {
            all.add("-XX:CompileCommand=quiet");
            for (String callee : CALLEES) all.add("-XX:CompileCommand=dontinline,Support*::" + callee);
        }
        return all;
    }

    private void check(List<Program> programs) throws IOException, InterruptedException {
        runner.compile(programs);
        Runner.Outcome expected = runner.run(INTERPRETER, programs);
        for (Program program : programs) {
            if (expected.checksums().containsKey(program.name())) continue;
            report(program, INTERPRETER, expected);
            return;
        }
        for (String level : levels) {
            List<String> levelFlags = flagsFor(level, programs.get(0).seed);
            for (List<Program> rest = programs; !rest.isEmpty(); ) rest = compare(rest, levelFlags, expected);
        }
    }

    /** Returns the programs that did not get their turn, because one before them ended the VM. */
    private List<Program> compare(List<Program> programs, List<String> levelFlags, Runner.Outcome expected)
            throws IOException, InterruptedException {
        Runner.Outcome actual = runner.run(levelFlags, programs);
        for (String line : actual.otherLines()) {
            FATE.matcher(line).results().limit(1).forEach(match -> fates.merge(match.group(), 1, Integer::sum));
        }
        for (int i = 0; i < programs.size(); i++) {
            Program program = programs.get(i);
            String checksum = actual.checksums().get(program.name());
            if (Objects.equals(checksum, expected.checksums().get(program.name()))) continue;
            report(program, levelFlags, actual);
            if (shrinks) shrink(program, levelFlags);
            if (checksum == null) return programs.subList(i + 1, programs.size());
        }
        return List.of();
    }

    private void report(Program program, List<String> levelFlags, Runner.Outcome outcome) {
        failures++;
        boolean ended = !outcome.checksums().containsKey(program.name());
        System.out.printf("Seed %d %s:%n", program.seed, ended ? "ends the VM" : "differs from the interpreter");
        List<String> command = runner.command(levelFlags, List.of(program));
        System.out.println("  " + String.join(" ", command.stream().map(Generator::quoteForShell).toList()));
        List<String> lines = outcome.otherLines();
        if (ended) lines.subList(Math.max(0, lines.size() - 25), lines.size()).forEach(line -> System.out.println("  " + line));
    }

    private static String quoteForShell(String word) {
        return word.matches("[\\w/.:=+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private boolean fails(Program program, List<String> levelFlags) throws IOException, InterruptedException {
        List<Program> alone = List.of(program);
        runner.compile(alone);
        return !runner.run(INTERPRETER, alone).checksums().equals(runner.run(levelFlags, alone).checksums());
    }

    /** Deletes runs of statements, ever shorter, for as long as the program still fails. Works on a copy. */
    private void shrink(Program original, List<String> levelFlags) throws IOException, InterruptedException {
        Program program = Writer.write(new Grammar(), original.seed);
        if (!fails(program, levelFlags)) {
            System.out.println("  It passes when run alone.");
            return;
        }
        for (int length = program.statements().size() / 2; length > 0; length /= 2) {
            for (int start = 0; start < program.statements().size(); ) {
                List<Program.Statement> all = program.statements();
                List<Program.Statement> cut = all.subList(start, Math.min(start + length, all.size()));
                cut.forEach(statement -> statement.isDeleted = true);
                if (fails(program, levelFlags)) continue;
                cut.forEach(statement -> statement.isDeleted = false);
                start += length;
            }
        }
        System.out.print(program.source());
        runner.compile(List.of(original));
    }
}
