// Threads that share a monitor, a queue and a concurrent map, and a fork-join sum.
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

public class Handoffs implements Callable<Long> {
    private long counter;

    private synchronized void count(int amount) { counter += amount; }

    @Override
    public Long call() throws Exception {
        counter = 0;
        var queue = new ArrayBlockingQueue<Integer>(256);
        var totals = new ConcurrentHashMap<Integer, LongAdder>();
        Thread[] producers = new Thread[3];
        for (int t = 0; t < producers.length; t++) {
            producers[t] = new Thread(() -> {
                try {
                    for (int i = 0; i < 100_000; i++) {
                        count(i);
                        totals.computeIfAbsent(i & 255, key -> new LongAdder()).increment();
                        if (i % 10 == 0) queue.put(i);
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
            producers[t].start();
        }
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += queue.take();
        for (Thread producer : producers) producer.join();
        return sum + counter + totals.get(7).sum() + LongStream.range(0, 1_000_000).parallel().map(i -> i * i % 7).sum();
    }
}
