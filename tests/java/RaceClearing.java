// Flags: -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:MaxTenuringThreshold=0 -XX:CompileThresholdScaling=0.05
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.Stream;

/** All weak references to an object are cleared at once, though a concurrent collector takes many steps to do it. */
public class RaceClearing {
    static final int REFERENCES = 30_000;
    static volatile List<WeakReference<Object>> references = List.of(new WeakReference<>(null));
    static volatile Object held;

    /** The object is held across a collection, so that it dies old. */
    static void letAnObjectDie() {
        held = new Object();
        references = Stream.generate(() -> new WeakReference<>(held)).limit(REFERENCES).toList();
        System.gc();
        held = null;
        System.gc();
    }

    static void compare(WeakReference<Object> first, WeakReference<Object> second) {
        Check.that(!first.refersTo(null) || second.refersTo(null), "no reference outlasts another to the same object");
    }

    static void look() {
        List<WeakReference<Object>> seen = references;
        compare(seen.get(0), seen.get(seen.size() - 1));
        compare(seen.get(seen.size() - 1), seen.get(0));
    }

    public static void main(String[] args) throws InterruptedException {
        Racing.run(List.of(RaceClearing::letAnObjectDie, RaceClearing::look));
    }
}
