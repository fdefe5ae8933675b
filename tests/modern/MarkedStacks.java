// Flags: -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:+VerifyHeap -XX:StressGC=1m
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Objects that only a virtual thread's frames hold survive marking, while those frames move on and off the heap. */
public class MarkedStacks {
    record Hidden(int[] token) { }

    static void keepInFrames(int number, long deadline) throws InterruptedException {
        int[] token = {number};
        while (System.nanoTime() - deadline < 0) {
            Thread.sleep(1 + number % 5);
            Hidden[] hidden = {new Hidden(token)};  // Marking does not visit new objects.
            token = null;
            Thread.sleep(1 + number % 7);
            token = hidden[0].token;
            hidden = null;
            Check.equal(number, token[0]);
        }
    }

    public static void main(String[] args) throws Exception {
        long deadline = System.nanoTime() + 1_000_000_000;
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> results = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                int number = i;
                results.add(executor.submit(() -> {
                    keepInFrames(number, deadline);
                    return null;
                }));
            }
            for (Future<?> result : results) result.get();
        }
    }
}
