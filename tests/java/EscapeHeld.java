// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,EscapeHeld::*
// Eager flags: -XX:-UseOnStackReplacement
// Expect: allocation level={3,4} fate=stack class={*Holder,*Content} in=EscapeHeld::{lend,fillLater,recurse}
// Expect: allocation level=4 fate=heap class=*Content in=EscapeHeld::{loseContent,loseByClone}
import java.util.function.IntUnaryOperator;

/** A stack object that another one holds stays whole through collections, moves to the heap, and classes that load late. */
public class EscapeHeld {
    static final int CALLS = 4000;
    static Object kept;

    static final class Content {
        String text;
    }

    static final class Holder implements Cloneable {
        Content content;

        Holder twin() throws CloneNotSupportedException { return (Holder) clone(); }
    }

    interface Reader {
        int read(Holder holder, boolean isSpecial);
    }

    /** The first can load a further reader, which keeps the content, while the objects are lent. */
    static final Reader[] READERS = {(holder, isSpecial) -> isSpecial ? late().read(holder, true) : lengthIn(holder, false),
        (holder, isSpecial) -> lengthIn(holder, isSpecial), (holder, isSpecial) -> lengthIn(holder, false),
        (holder, isSpecial) -> holder.content.text.length()};

    static class Keeper implements Reader {
        public int read(Holder holder, boolean isSpecial) {
            kept = holder.content;
            return holder.content.text.length();
        }
    }

    static Reader late() {
        try {
            return (Reader) Class.forName("EscapeHeld$Keeper").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int lengthIn(Holder holder, boolean collects) {
        if (collects) System.gc();
        return holder.content.text.length();
    }

    static int lend(String text, int reader, boolean isSpecial) {
        Holder holder = new Holder();
        holder.content = new Content();
        holder.content.text = new String(text);
        return READERS[reader].read(holder, isSpecial) + lengthIn(holder, false);
    }

    static void touch(Holder holder, boolean loads) {
        if (loads) late();
    }

    /** A call comes between the two allocations. */
    static int fillLater(String text, boolean loads) {
        Holder holder = new Holder();
        touch(holder, loads);
        holder.content = new Content();
        holder.content.text = new String(text);
        return lengthIn(holder, loads);
    }

    /** Goes deeper than the object stack reaches. */
    static int recurse(int depth) {
        Holder holder = new Holder();
        holder.content = new Content();
        holder.content.text = new String("ab");
        int below = depth == 0 ? 0 : recurse(depth - 1);
        return below + lengthIn(holder, depth == 2500);
    }

    static void keepContent(Holder holder) { kept = holder.content; }

    static void keepTwin(Holder holder) {
        try {
            kept = holder.twin().content;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    static int loseContent(int x) {
        Holder holder = new Holder();
        holder.content = new Content();
        keepContent(holder);
        holder.content.text = "text";
        return x;
    }

    static int loseByClone(int x) {
        Holder holder = new Holder();
        holder.content = new Content();
        keepTwin(holder);
        holder.content.text = "text";
        return x;
    }

    static void checkKept(String text) {
        recurse(3);
        System.gc();
        Check.same(text, ((Content) kept).text);
    }

    public static void main(String[] args) {
        for (int call = 0; call < CALLS; call++) {
            Check.equal(6, lend("abc", call & 3, call % 1000 == 1));
            Check.equal(3, fillLater("abc", false));
            Check.equal(4, recurse(1));
        }
        Check.equal(2 * 3001, recurse(3000));
        Check.equal(8, lend("late", 0, true));
        checkKept("late");
        Check.equal(4, fillLater("late", true));
        for (IntUnaryOperator loser : new IntUnaryOperator[] {EscapeHeld::loseContent, EscapeHeld::loseByClone}) {
            for (int call = 0; call < CALLS; call++) loser.applyAsInt(call);
            checkKept("text");
        }
    }
}
