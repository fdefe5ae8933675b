import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;

/** Compiles programs into a folder, and runs many in one VM. */
final class Runner {
    private static final int SECONDS_TO_START = 30, SECONDS_FOR_A_PROGRAM = 10;

    /** A program that ended the VM, or came after one that did, has no checksum. */
    record Outcome(Map<String, String> checksums, List<String> otherLines) {}

    private final String vm;
    private final Path folder;
    private final String library = System.getProperty("java.class.path");

    Runner(String vm, Path folder) {
        this.vm = vm;
        this.folder = folder;
    }

    void compile(List<Program> programs) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-nowarn", "-XDsuppressNotes", "-proc:none", "-cp", library));
        for (Program program : programs) {
            arguments.add(Files.writeString(folder.resolve(program.name() + ".java"), program.source()).toString());
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("the grammar gave a program that does not compile");
        }
    }

    List<String> command(List<String> flags, List<Program> programs) {
        List<String> command = new ArrayList<>(List.of(vm));
        command.addAll(flags);
        command.addAll(List.of("-cp", library, "Batch", folder.toString()));
        for (Program program : programs) command.add(program.name());
        return command;
    }

    Outcome run(List<String> flags, List<Program> programs) throws IOException, InterruptedException {
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command(flags, programs))
                .directory(folder.toFile()).redirectErrorStream(true).redirectOutput(output.toFile()).start();
        Outcome outcome = new Outcome(new HashMap<>(), new ArrayList<>());
        if (!process.waitFor(SECONDS_TO_START + SECONDS_FOR_A_PROGRAM * programs.size(), TimeUnit.SECONDS)) {
            process.destroyForcibly().waitFor();
            outcome.otherLines.add("(timed out)");
        }
        for (String line : new String(Files.readAllBytes(output)).lines().toList()) {
            String[] words = line.split(" ");
            if (line.startsWith(Batch.RESULT)) outcome.checksums.put(words[1], words[2]);
            else outcome.otherLines.add(line);
        }
        return outcome;
    }
}
