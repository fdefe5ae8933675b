import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The generator's command line. */
final class Options implements Cloneable {
    static final String BASELINE = "baseline";
    static final String USAGE = """
            Usage: tools/dev generate [OPTIONS] [-- VM FLAGS]
              --seed N    the first program (1)
              --count N   how many programs, with consecutive seeds (20)
              --levels L  the top levels to compare with the interpreter; `baseline` is 1 or 2 (baseline,3,4)
              --batch N   how many consecutive seeds share a VM and a draw of its flags, at most 5000 (200)
              --jobs N    how many batches to check at once, at most 256 (1)
              --jdk HOME  the JDK that runs the programs (the one that Moka was built with)
              --virtual   run them in virtual threads that yield at random; needs --jdk with a JDK 21 or 25
              --stress    collect and deoptimise often, and verify the heap, in every batch
              --saved     run each compiled level again from the AOT cache, at other addresses
              --agent     run them with an agent that retransforms their classes at random
              --combine   draw --virtual, --stress, --saved and --agent for each batch, and its JDK from every --jdk
              --fates     count the fates that escape analysis gives to allocations, and require all four
              --shrink    cut a failing program down to the statements that matter
              --stop      stop at the first failure
              --print     only print the programs
            VM FLAGS override the drawn ones.
            """;
    private static final long MAX_SEED = Long.MAX_VALUE - Integer.MAX_VALUE;

    long seed = 1;
    int count = 20, batchSize = 200, jobs = 1;
    List<String> levels = List.of(BASELINE, "3", "4"), vmFlags = List.of();
    Path jdk;  // Null for the default one.
    boolean usesVirtualThreads, stresses, usesCache, usesAgent, countsFates, shrinks, stops, onlyPrints, wantsHelp;
    private final List<Path> jdks = new ArrayList<>();
    private boolean combines;

    /** Parses the arguments. A bad one gives an IllegalArgumentException, with a message for the user. */
    Options(String[] args) {
        for (int i = 0; i < args.length; i++) {
            switch (args[i]) {
                case "--seed" -> seed = number(args, ++i, 0, MAX_SEED);
                case "--count" -> count = (int) number(args, ++i, 0, Integer.MAX_VALUE);
                case "--batch" -> batchSize = (int) number(args, ++i, 1, 5000);
                case "--jobs" -> jobs = (int) number(args, ++i, 1, 256);
                case "--levels" -> levels = List.of(value(args, ++i).split(",", -1));
                case "--jdk" -> jdks.add(jdk = Path.of(value(args, ++i)).toAbsolutePath());
                case "--virtual" -> usesVirtualThreads = true;
                case "--stress" -> stresses = true;
                case "--saved" -> usesCache = true;
                case "--agent" -> usesAgent = true;
                case "--combine" -> combines = true;
                case "--fates" -> countsFates = true;
                case "--shrink" -> shrinks = true;
                case "--stop" -> stops = true;
                case "--print" -> onlyPrints = true;
                case "--help" -> wantsHelp = true;
                case "--" -> vmFlags = List.of(args).subList(i + 1, i = args.length);
                default -> throw new IllegalArgumentException("Unknown option " + args[i]);
            }
        }
        if (usesVirtualThreads && jdk == null) throw new IllegalArgumentException("--virtual needs --jdk");
        for (Path home : jdks) {
            if (!Files.exists(home.resolve("release"))) {
                throw new IllegalArgumentException("--jdk takes the home of a JDK, not '" + home + "'");
            }
        }
        for (String level : levels) {
            if (!level.matches("[0-4]|" + BASELINE)) {
                throw new IllegalArgumentException("--levels takes 0 to 4 or baseline, not '" + level + "'");
            }
        }
    }

    /** The options for one batch. With --combine they are drawn, and the same batch always gets the same ones. */
    Options forBatch(long batch) throws CloneNotSupportedException, IOException {
        if (!combines) return this;
        Options drawn = (Options) clone();
        SplittableRandom random = new SplittableRandom(~batch);
        int choice = random.nextInt(jdks.size() + 1);
        drawn.jdk = choice < jdks.size() ? jdks.get(choice) : null;
        drawn.usesVirtualThreads = random.nextBoolean() && drawn.jdk != null && hasVirtualThreads(drawn.jdk);
        drawn.stresses |= random.nextInt(5) == 0;
        drawn.usesCache |= random.nextInt(3) == 0;
        drawn.usesAgent |= random.nextInt(3) == 0;
        return drawn;
    }

    private static boolean hasVirtualThreads(Path home) throws IOException {
        return !Files.readString(home.resolve("release")).contains("JAVA_VERSION=\"17");
    }

    private static String value(String[] args, int index) {
        if (index == args.length) throw new IllegalArgumentException(args[index - 1] + " needs a value");
        return args[index];
    }

    private static long number(String[] args, int index, long least, long most) {
        String problem = "%s takes a number from %d to %d, not '%s'".formatted(args[index - 1], least, most,
                value(args, index));
        try {
            long number = Long.parseLong(args[index]);
            if (number < least || number > most) throw new IllegalArgumentException(problem);
            return number;
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    /** The number of the batch that a seed belongs to. Batch 0 starts at seed 1. */
    long batchOf(long programSeed) { return Math.floorDiv(programSeed - 1, batchSize); }
}
