import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Looks at another thread, in the way that its argument names. */
public class ThreadProbe {
    static final int MANY_FRAMES = 2_200_000;

    public static class Descender implements IntConsumer {
        @Override public void accept(int depth) {
            if (depth > 0) accept(depth - 1);
            while (depth == 0) LockSupport.park();
        }
    }

    /** Its frames are of a class that could be unloaded. */
    static Thread parkedAt(int depth) throws Exception {
        IntConsumer descender = new Definer(Descender.class).instantiate(Descender.class);
        Thread thread = new Thread(null, () -> descender.accept(depth), "deep", 1 << 29);
        thread.setDaemon(true);
        thread.start();
        while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
        return thread;
    }

    static long framesOfDescender(StackTraceElement[] trace) {
        long count = 0;
        for (StackTraceElement frame : trace) count += frame.getMethodName().equals("accept") ? 1 : 0;
        return count;
    }

    public static void main(String[] args) throws Exception {
        var bean = ManagementFactory.getThreadMXBean();
        if (args[0].equals("deep")) {
            Thread thread = parkedAt(MANY_FRAMES - 1);
            Check.equal(MANY_FRAMES, framesOfDescender(thread.getStackTrace()));
            Check.equal(MANY_FRAMES, framesOfDescender(bean.getThreadInfo(thread.getId(), Integer.MAX_VALUE).getStackTrace()));
            return;
        }
        Thread thread = parkedAt(2);
        for (int i = 0; i < 10; i++) {
            Check.equal(3, framesOfDescender(thread.getStackTrace()));
            Check.equal(3, framesOfDescender(bean.getThreadInfo(thread.getId(), 100).getStackTrace()));
        }
    }
}
