// Flags: -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,EscapeLockedArgument::pass
// Eager flags: -XX:-UseOnStackReplacement
// Expect: allocation level={3,4} method=EscapeLockedArgument::lockAndPass fate=heap reason=passed*

/** A locked object is passed to a callee that only borrows it, until a class that is loaded meanwhile asks for its lock. */
public class EscapeLockedArgument {
    static class Borrower {
        boolean findsLocked(Object lock) { return false; }
    }

    static class Asker extends Borrower {
        @Override boolean findsLocked(Object lock) { return Thread.holdsLock(lock); }
    }

    /** A class of its own, so that verifying the test does not load Asker. */
    static class Factory {
        static Borrower make() { return new Asker(); }
    }

    static Borrower borrower = new Borrower();

    static boolean pass(Object lock, boolean loads) {
        if (loads) borrower = Factory.make();
        return borrower.findsLocked(lock);
    }

    static boolean lockAndPass(boolean loads) {
        Object lock = new Object();
        synchronized (lock) {
            return pass(lock, loads);
        }
    }

    public static void main(String[] args) {
        for (int turn = 0; turn < 20_000; turn++) Check.that(!lockAndPass(false), "the first class does not ask");
        Check.that(lockAndPass(true), "the late class finds the lock held");
    }
}
