import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts the results of all batches. It also counts which programs were really compiled at each level, since a
 * comparison proves nothing about a program that stayed in the interpreter.
 */
final class Tally {
    private static final List<String> FATES = List.of("scalar", "partial", "stack", "heap");
    private static final Pattern FATE = Pattern.compile("\\b(" + String.join("|", FATES) + ")\\b");
    private static final Pattern COMPILATION = Pattern.compile(" *\\d+ +\\d+ [%s!b ]+(\\d) +(Program\\d+)(\\S*) .*");

    private static final class Level {
        int programs, compiledPrograms, compilations, loopEntries;
    }

    private final Options options;
    private final Map<Integer, Level> levels = new TreeMap<>();
    private final Map<String, Integer> fates = new TreeMap<>();
    private int programs, failures;

    Tally(Options options) { this.options = options; }

    /** The flags that make the VM print the compilations, and the fates of allocations, that are counted here. */
    String[] watchingFlags() {
        String escapes = options.countsFates ? "-XX:+PrintEscapeAnalysis" : "-XX:-PrintEscapeAnalysis";
        return new String[] {"-XX:+PrintCompilation", "-XX:PrintFilter=Program*::*", escapes};
    }

    /** Whether a line of output comes from those flags. */
    boolean wasAskedFor(String line) {
        return COMPILATION.matcher(line).matches() || options.countsFates && FATE.matcher(line).find();
    }

    synchronized void addRun(int levelNumber, Runner.Outcome outcome) {
        Level level = levels.computeIfAbsent(levelNumber, unused -> new Level());
        Set<String> compiled = new HashSet<>();
        for (String line : outcome.otherLines()) {
            Matcher match = COMPILATION.matcher(line);
            if (!match.matches()) {
                FATE.matcher(line).results().limit(1).forEach(fate -> fates.merge(fate.group(), 1, Integer::sum));
            } else if (Integer.parseInt(match.group(1)) == levelNumber && line.endsWith("bytes)")) {
                level.compilations++;
                if (line.contains("%")) level.loopEntries++;
                if (match.group(3).equals("::run") && outcome.checksums().containsKey(match.group(2))) {
                    compiled.add(match.group(2));
                }
            }
        }
        level.programs += outcome.checksums().size();
        level.compiledPrograms += compiled.size();
    }

    synchronized void addFailure(String report) {
        failures++;
        System.out.print(report);
    }

    synchronized void addBatch(int size) {
        System.out.printf("%d of %d programs, %d failures%n", programs += size, options.count, failures);
    }

    synchronized boolean mustStop() { return options.stops && failures > 0; }

    /** Prints the totals. Returns true if nothing failed and, with --fates, every fate has occurred. */
    synchronized boolean printSummary() {
        levels.forEach((number, level) -> System.out.printf(
                "Level %d compiled %d of %d programs, in %d compilations, %d of them entered at a loop%n",
                number, level.compiledPrograms, level.programs, level.compilations, level.loopEntries));
        if (options.countsFates) System.out.println("Fates of allocations: " + fates);
        return failures == 0 && (!options.countsFates || fates.keySet().containsAll(FATES));
    }
}
