// Flags: -Xmn1m -XX:CompileThresholdScaling=0.1
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Locks are taken, hashed and waited on while contention inflates them and collections deflate them. */
public class RaceMonitors {
    static final class Account {
        Thread owner;
        int hash;

        synchronized void visit(int choice) throws InterruptedException {
            Check.that(owner == null, "nobody else is inside");
            if (choice % 5000 == 0) wait(1);
            if (choice % 7 == 0) notifyAll();
            owner = Thread.currentThread();
            synchronized (this) {
                garbage = new int[choice & 31];
                if (choice % 500 == 1) Thread.yield();
                if (choice % 100 == 2 && hash == 0) hash = hashCode();
                visits[index(this)]++;
            }
            Check.that(owner == Thread.currentThread() && Thread.holdsLock(this), "the lock is still ours");
            Check.that(hash == 0 || hash == hashCode(), "the hash outlives the monitor");
            owner = null;
        }
    }

    static final Account[] ACCOUNTS = {new Account(), new Account()};
    static final AtomicLong expectedVisits = new AtomicLong();
    static final long[] visits = new long[2];
    static volatile Account fresh = new Account();
    static Object garbage;

    static int index(Account account) { return account == ACCOUNTS[0] ? 0 : 1; }

    static void visitAccounts() throws InterruptedException {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        for (int i = 0; i < 200; i++) ACCOUNTS[random.nextInt(2)].visit(random.nextInt(1 << 20));
        expectedVisits.addAndGet(200);
    }

    /** Its first hash arrives, with no lock, while others lock it for the first time. */
    static void hashWhileLocked() {
        for (int i = 0; i < 200; i++) {
            Account account = i % 20 == 0 ? fresh = new Account() : fresh;
            int hash = account.hashCode();
            synchronized (fresh) {
                Check.equal(hash, account.hashCode());
            }
        }
        Thread.yield();
    }

    /** A lost notification would hang it. */
    static void passToken() throws InterruptedException {
        int[] token = {0};
        Thread partner = new Thread(() -> takeTurns(token, 1));
        partner.start();
        takeTurns(token, 0);
        partner.join();
        Check.equal(40, token[0]);
    }

    static void takeTurns(int[] token, int parity) {
        for (int i = 0; i < 20; i++) {
            synchronized (token) {
                try {
                    while (token[0] % 2 != parity) token.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                token[0]++;
                token.notify();
            }
        }
    }

    static List<Check.Action> steps() {
        return List.of(RaceMonitors::visitAccounts, RaceMonitors::visitAccounts, RaceMonitors::visitAccounts,
                RaceMonitors::hashWhileLocked, RaceMonitors::hashWhileLocked, RaceMonitors::passToken,
                Racing::collectNowAndThen);
    }

    public static void main(String[] args) throws InterruptedException {
        Racing.run(steps());
        Check.equal(expectedVisits.get(), visits[0] + visits[1]);
    }
}
