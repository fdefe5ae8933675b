import java.lang.reflect.Constructor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** What the tests of virtual threads share. */
final class Virtual {
    private Virtual() {}

    static <T> Future<T> start(Callable<T> body) {
        var task = new FutureTask<>(body);
        Thread.startVirtualThread(task);
        return task;
    }

    /** Runs the body on several virtual threads at once, and returns their results. */
    static <T> List<T> onEach(int threads, Callable<T> body) throws Exception {
        List<Future<T>> started = new ArrayList<>();
        for (int i = 0; i < threads; i++) started.add(start(body));
        List<T> results = new ArrayList<>();
        for (Future<T> result : started) results.add(result.get());
        return results;
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    /** A scheduler that runs a virtual thread only when the test says so, and on the carrier that the test chooses. */
    static final class Stepper implements Executor {
        private final ArrayDeque<Runnable> ready = new ArrayDeque<>();

        Thread start(Runnable body) throws ReflectiveOperationException {
            Constructor<?> builder = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                    .getDeclaredConstructor(Executor.class);
            builder.setAccessible(true);
            return ((Thread.Builder) builder.newInstance(this)).start(body);
        }

        @Override
        public synchronized void execute(Runnable task) {
            ready.add(task);
            notifyAll();
        }

        /** Waits for a thread to be ready, and runs it here until it unmounts. */
        void step() throws InterruptedException {
            take().run();
        }

        /** The same, on a new carrier. */
        void stepElsewhere() throws InterruptedException {
            Thread carrier = new Thread(take());
            carrier.start();
            carrier.join();
        }

        private synchronized Runnable take() throws InterruptedException {
            while (ready.isEmpty()) wait();
            return ready.remove();
        }
    }
}
