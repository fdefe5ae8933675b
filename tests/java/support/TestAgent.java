import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** A Java agent that only keeps its Instrumentation, and a way to run a test again under it. */
public class TestAgent {
    /** Null unless the agent has been loaded. */
    public static Instrumentation instrumentation;
    public static String options;

    public static void premain(String given, Instrumentation theInstrumentation) {
        options = given;
        instrumentation = theInstrumentation;
    }

    public static void agentmain(String given, Instrumentation theInstrumentation) {
        premain(given, theInstrumentation);
    }

    /** A jar that has only a manifest, since this class is on the class path. Further attributes come in pairs. */
    public static Path writeJar(String... attributes) throws IOException {
        Manifest manifest = new Manifest();
        Attributes main = manifest.getMainAttributes();
        main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        for (String name : List.of("Premain-Class", "Agent-Class")) main.putValue(name, "TestAgent");
        for (String name : List.of("Redefine-Classes", "Retransform-Classes", "Set-Native-Method-Prefix")) {
            main.putValue("Can-" + name, "true");
        }
        for (int i = 0; i < attributes.length; i += 2) main.putValue(attributes[i], attributes[i + 1]);
        Path jar = Files.createTempFile("agent", ".jar");
        jar.toFile().deleteOnExit();
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        return jar;
    }

    /** Runs a VM with this one's options and the given ones, and checks that it ends well. */
    public static void runChild(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        Check.equal(0, new ProcessBuilder(command).inheritIO().start().waitFor());
    }

    /** If the agent is not loaded, runs the test in a VM where it is, and returns true. */
    public static boolean rerunsWithAgent(Class<?> test) throws Exception {
        if (instrumentation != null) return false;
        runChild("-javaagent:" + writeJar(), test.getName());
        return true;
    }
}
