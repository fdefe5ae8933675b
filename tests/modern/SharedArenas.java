import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Closing a shared arena waits for the threads that are using its memory, and for no others. */
public class SharedArenas {
    static final long BYTES = 40 << 20;  // So large that `free` unmaps it, and a late access crashes.
    static final MemorySegment ZEROES = Arena.global().allocate(BYTES / 10);
    static volatile boolean isDone;
    static long sum;

    static void read(MemorySegment segment) {
        for (long offset = 0; offset < BYTES; offset += 512) sum += segment.get(ValueLayout.JAVA_LONG, offset);
    }

    /** Starts a thread that uses the segment again and again, and returns once it has begun. */
    static FutureTask<Void> keepUsing(MemorySegment segment, Consumer<MemorySegment> use) throws InterruptedException {
        var hasBegun = new CountDownLatch(1);
        var task = new FutureTask<Void>(() -> {
            for (; !isDone; hasBegun.countDown()) use.accept(segment);
        }, null);
        new Thread(task).start();
        hasBegun.await();
        return task;
    }

    static void userIsRefused(Consumer<MemorySegment> use) throws InterruptedException {
        Arena arena = Arena.ofShared();
        FutureTask<Void> user = keepUsing(arena.allocate(BYTES), use);
        arena.close();
        Throwable refusal = Check.thrown(ExecutionException.class, user::get).getCause();
        Check.same(IllegalStateException.class, refusal.getClass());
    }

    static void otherUsersHoldUpNothing() throws Exception {
        FutureTask<Void> user = keepUsing(Arena.ofShared().allocate(BYTES), ZEROES::mismatch);
        for (int i = 0; i < 20; i++) Arena.ofShared().close();
        isDone = true;
        user.get();
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3; i++) {
            userIsRefused(SharedArenas::read);
            userIsRefused(ZEROES::mismatch);
            userIsRefused(segment -> segment.copyFrom(ZEROES));
        }
        otherUsersHoldUpNothing();
    }
}
