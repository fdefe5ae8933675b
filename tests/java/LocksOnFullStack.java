import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A stack overflow never leaves one of the JDK's locks half taken. */
public class LocksOnFullStack {
    static final ReentrantReadWriteLock[] LOCKS = new ReentrantReadWriteLock[300];
    static int used;

    /** On the way back from the overflow, each frame has a little more room for its attempt. */
    static void descend() {
        try {
            descend();
        } catch (StackOverflowError expected) {
            // The attempts begin here.
        }
        if (used < LOCKS.length) LOCKS[used++].readLock().lock();
    }

    /** A second reader first raises the lock's count, and then makes deep calls to note its own share. */
    static void addFirstReaders() {
        for (int i = 0; i < LOCKS.length; i++) {
            LOCKS[i] = new ReentrantReadWriteLock();
            LOCKS[i].readLock().lock();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < 3; round++) {
            Thread firstReader = new Thread(LocksOnFullStack::addFirstReaders);
            firstReader.start();
            firstReader.join();
            LOCKS[0].readLock().lock();  // No class may have to be loaded on the full stack.
            used = 1;
            descend();
            for (ReentrantReadWriteLock lock : LOCKS) Check.equal(1 + lock.getReadHoldCount(), lock.getReadLockCount());
            Check.equal(1, LOCKS[LOCKS.length - 1].getReadHoldCount());
        }
    }
}
