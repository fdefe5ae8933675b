import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.SplittableRandom;

/**
 * An agent that retransforms the running program, or a class that it uses, at random moments. The bytecode stays the
 * same, so no checksum may change, although methods are replaced while they run.
 */
public final class Retransformer {
    private static final int MOST_MILLIS_BETWEEN = 60;

    static volatile Class<?> program = Support.class;

    private Retransformer() {}

    public static void premain(String unused, Instrumentation instrumentation) {
        instrumentation.addTransformer(new ClassFileTransformer() {}, true);
        Thread thread = new Thread(() -> keepRetransforming(instrumentation), "Retransformer");
        thread.setDaemon(true);
        thread.start();
    }

    private static void keepRetransforming(Instrumentation instrumentation) {
        SplittableRandom random = new SplittableRandom(1);
        Class<?>[] used = {Support.class, Support.Node.class, Batch.class, String.class};
        try {
            while (true) {
                Thread.sleep(random.nextInt(MOST_MILLIS_BETWEEN));
                instrumentation.retransformClasses(random.nextInt(4) == 0 ? used[random.nextInt(used.length)] : program);
            }
        } catch (InterruptedException | UnmodifiableClassException | LinkageError | RuntimeException e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);  // So that it counts as a failure of the program.
        }
    }
}
