import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;

/**
 * A sliding window over a stream of events, with the shapes that make pauses long: {@code EventWindow LIVE_MB SECONDS}.
 *
 * <p>The window is one linked list, so every event survives for a long time and then dies. One large array indexes it by
 * weak references, of which there is one for each kilobyte. Now and then a request fills a buffer of some megabytes. Two
 * thousand threads sleep on deep stacks, and each request wakes one of them with a small chance.
 */
public final class EventWindow extends Service {
    private static final int EVENT_BYTES = 1024, MEAN_VALUES = 116, EVENTS_IN_REQUEST = 2, LOOKUPS = 8;
    private static final int SLEEPERS = 2000, SLEEPER_DEPTH = 40, BUFFERS = 4, REQUESTS_PER_BUFFER = 4096, REQUESTS_PER_WAKE = 64;

    private static final class Event {
        final long number;
        final double[] values;
        Event next;

        Event(long number, int valueCount) {
            this.number = number;
            values = new double[valueCount];
            values[valueCount - 1] = number;
        }

        boolean isIntact() { return values[values.length - 1] == number; }
    }

    private final WeakReference<?>[] index;
    private final Thread[] sleepers = new Thread[SLEEPERS];
    private final long[][] buffers = new long[BUFFERS][];
    private Event oldest = new Event(-1, 1), newest = oldest;
    private long requests;
    private Object lastAnswer;

    private EventWindow(long liveBytes) {
        index = new WeakReference<?>[Math.toIntExact(liveBytes / EVENT_BYTES)];
        for (int i = 0; i < index.length; i++) append();
        for (int i = 0; i < SLEEPERS; i++) {
            sleepers[i] = new Thread(() -> sleep(SLEEPER_DEPTH, new StringBuilder()));
            sleepers[i].setDaemon(true);
            sleepers[i].start();
        }
    }

    private static int sleep(int depth, StringBuilder note) {
        if (depth > 0) return sleep(depth - 1, new StringBuilder().append(depth)) + note.length();
        while (true) {
            LockSupport.park();
            note = new StringBuilder().append(note.length());
        }
    }

    private void append() {
        newest = newest.next = new Event(newest.number + 1, 1 + random(2 * MEAN_VALUES));
        index[(int) (newest.number % index.length)] = new WeakReference<>(newest);
    }

    @Override protected void serve() {
        for (int i = 0; i < EVENTS_IN_REQUEST; i++) {
            append();
            Event dropped = oldest;
            oldest = oldest.next;
            dropped.next = null;
        }
        double[][] answer = new double[LOOKUPS][];
        for (int i = 0; i < LOOKUPS; i++) {
            Event event = (Event) index[random(index.length)].get();
            require(event.isIntact(), "the index leads to whole events");
            answer[i] = event.values.clone();
        }
        lastAnswer = answer;
        if (++requests % REQUESTS_PER_BUFFER == 0) buffers[random(BUFFERS)] = new long[(1 + random(4)) << 17];
        if (requests % REQUESTS_PER_WAKE == 0) LockSupport.unpark(sleepers[random(SLEEPERS)]);
    }

    @Override protected void check() {
        long expected = newest.number - index.length;
        for (Event event = oldest.next; event != null; event = event.next) {
            require(event.number == ++expected && event.isIntact(), "the window is in order");
            require(index[(int) (expected % index.length)].get() == event, "each event is in the index");
        }
        require(expected == newest.number, "no event is lost");
    }

    public static void main(String[] args) {
        new EventWindow(Long.parseLong(args[0]) << 20).measure(Integer.parseInt(args[1]));
    }
}
