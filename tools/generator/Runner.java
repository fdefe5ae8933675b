import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles programs into a folder, and runs many in one VM. */
final class Runner {
    static final String LIBRARY = Path.of(System.getProperty("java.class.path")).toAbsolutePath().toString();
    private static final int SECONDS_WITHOUT_OUTPUT = 30;
    private static final String REUSE = "-XX:AOTMode=auto";

    /** How a VM is started, and how often it repeats the rounds of {@link Batch}. */
    record Mode(int level, List<String> flags, int rounds, int lateRounds) {
        static final Mode INTERPRETER = new Mode(0, List.of("-Xint"), 1, 1);

        /**
         * The mode for a compiled level. A method needs 835 calls to reach level 4, so that level gets more rounds.
         * Only every fourth batch also gets enough late rounds for level 4 to compile their paths, since that is slow.
         */
        static Mode compiled(int level, long batch, List<String> flags) {
            return level == 4 ? new Mode(level, flags, 18, batch % 4 == 3 ? 15 : 1) : new Mode(level, flags, 4, 2);
        }

        /** Two modes like this one. The first fills an AOT cache in the folder, and the second runs from it. */
        List<Mode> savingAndReusing(Path folder) {
            String cache = "-XX:AOTCache=" + folder.resolve("aot-" + level);
            return List.of(with(cache, "-XX:AOTMode=record"), with(cache, REUSE, "-XX:StressAddressShift=74m"));
        }

        boolean reuses() { return level > 0 && flags.contains(REUSE); }

        private Mode with(String... more) {
            return new Mode(level, Stream.concat(flags.stream(), Stream.of(more)).toList(), rounds, lateRounds);
        }
    }

    /** What one VM printed. A program that ended the VM, or came after one that did, has no checksum. */
    record Outcome(Map<String, String> checksums, List<String> otherLines) {
        String of(Program program) { return checksums.get(program.name()); }
    }

    final Path folder;
    private final List<String> launcher = new ArrayList<>();

    /** The JDK is null for Moka's default one. */
    Runner(Path folder, Path jdk) throws IOException {
        this.folder = Files.createDirectories(folder);
        if (jdk != null) launcher.addAll(List.of("env", "MOKA_JDK=" + jdk));
        launcher.add(System.getProperty("moka"));
    }

    void compile(List<Program> programs) throws IOException {
        List<String> arguments = new ArrayList<>();
        for (Program program : programs) {
            String source = program.source();
            Path file = folder.resolve(program.name() + (program.isBytecode ? ".txt" : ".java"));
            Files.writeString(file, source);
            if (program.isBytecode) Files.write(folder.resolve(program.name() + ".class"), Assembler.assemble(source));
            else arguments.add(file.toString());
        }
        if (arguments.isEmpty()) return;
        arguments.addAll(List.of("-nowarn", "-XDsuppressNotes", "-XDignore.symbol.file", "-proc:none", "-cp", LIBRARY));
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("the grammar gave a program that does not compile");
        }
    }

    List<String> command(Mode mode, List<Program> programs) {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(mode.flags);
        command.addAll(List.of("-cp", LIBRARY + File.pathSeparator + folder, "Batch"));
        command.addAll(List.of("" + mode.rounds, "" + mode.lateRounds));
        for (Program program : programs) command.add(program.name());
        return command;
    }

    /**
     * Runs the programs in one VM, which is ended if it prints nothing for too long. {@code watchingFlags} only make
     * the VM print, so they are not part of the {@link #command} that a report shows.
     */
    Outcome run(Mode mode, List<Program> programs, String... watchingFlags) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        List<String> command = command(mode, programs);
        command.addAll(launcher.size(), List.of(watchingFlags));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile()).redirectErrorStream(true).redirectOutput(output.toFile()).start();
        boolean hangs = false;
        try {
            for (long size = 0, silence = 0; !hangs && !process.waitFor(1, TimeUnit.SECONDS); ) {
                silence = Files.size(output) == size ? silence + 1 : 0;
                size = Files.size(output);
                hangs = silence == SECONDS_WITHOUT_OUTPUT;
            }
        } finally {
            process.destroyForcibly().waitFor();
        }
        Outcome outcome = new Outcome(new HashMap<>(), new ArrayList<>());
        for (String line : new String(Files.readAllBytes(output)).lines().toList()) {
            String[] words = line.split(" ", 3);
            if (line.startsWith(Batch.RESULT) && words.length == 3) outcome.checksums.put(words[1], words[2]);
            else outcome.otherLines.add(line);
        }
        if (hangs) outcome.otherLines.add("(timed out)");
        return outcome;
    }
}
