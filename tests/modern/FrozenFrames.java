// Flags: -Xmn4m --add-opens java.base/java.lang=ALL-UNNAMED
// Expect: compilation level=4 method=FrozenFrames::{sumAcrossYields,countOnStack}
// Eager flags: -XX:-UseOnStackReplacement
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** The frames of a virtual thread that is not mounted: they are moved, collected, deoptimised and walked. */
public class FrozenFrames {
    static Object sink;

    record Pair(long count, double weight) {}

    /** Keeps references, a pointer into an array, and an object that escape analysis removes, across yields. */
    static long sumAcrossYields(int[] values, boolean yields) {
        Thread self = Thread.currentThread();
        Pair sum = new Pair(0, 0);
        for (int i = 0; i < values.length; i++) {
            sum = new Pair(sum.count + values[i], sum.weight + 0.5);
            if (yields && i % 16 == 15) Thread.yield();
            if (Thread.currentThread() != self) throw new AssertionError("another thread after a yield");
        }
        return sum.count + (long) sum.weight;
    }

    /** Its array is indexed by data, so it can lie on the object stack but cannot be removed. */
    static long countOnStack(int seed, boolean yields) {
        int[] counts = new int[8];
        for (int i = 0; i < 24; i++) {
            seed = seed * 69069 + 1;
            counts[seed >>> 29] += i;
            if (yields && i % 12 == 5) Thread.yield();
        }
        long result = 0;
        for (int count : counts) result = 31 * result + count;
        return result;
    }

    static long rounds(boolean yields) {
        long total = 0;
        for (int round = 0; round < 2500; round++) {
            int[] values = new int[33];
            Arrays.fill(values, round);
            sink = new byte[500];
            total = 3 * total + sumAcrossYields(values, yields) + countOnStack(round, yields);
        }
        return total;
    }

    static void hotCodeChangesCarriers() throws Exception {
        for (long total : Virtual.onEach(6, () -> rounds(true))) Check.equal(rounds(false), total);
    }

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static Shape shape = new Shape();

    static int sidesAfter(Runnable pause) {
        pause.run();
        return shape.sides();
    }

    static void invalidatedWhileFrozen() throws Exception {
        boolean[] parks = {false};
        Runnable pause = () -> {
            if (parks[0]) LockSupport.park();
        };
        var stepper = new Virtual.Stepper();
        int[] seen = {0};
        Thread thread = stepper.start(() -> {
            for (int i = 0; i < 30_000; i++) {
                parks[0] = i % 1000 == 0 || i == 29_999;
                if (i % 1000 == 0) LockSupport.unpark(Thread.currentThread());
                seen[0] = sidesAfter(pause);
            }
        });
        stepper.step();
        shape = (Shape) Class.forName("FrozenFrames$Square").getDeclaredConstructor().newInstance();
        System.gc();  // This would free the code, if nothing kept it.
        LockSupport.unpark(thread);
        stepper.stepElsewhere();
        Check.equal(4, seen[0]);
    }

    static class Guest implements Runnable {
        @Override
        public void run() {
            park();
        }

        static void park() {
            LockSupport.park();
        }
    }

    static WeakReference<Class<?>> hiddenClass;

    static Runnable newHiddenGuest() throws Exception {
        byte[] file = FrozenFrames.class.getResourceAsStream("FrozenFrames$Guest.class").readAllBytes();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
        hiddenClass = new WeakReference<>(hidden);
        return (Runnable) hidden.getDeclaredConstructor().newInstance();
    }

    static void frameKeepsItsClassLoaded() throws Exception {
        var stepper = new Virtual.Stepper();
        var guest = new AtomicReference<>(newHiddenGuest());
        Thread thread = stepper.start(() -> guest.getAndSet(null).run());
        stepper.step();
        System.gc();
        Check.that(!hiddenClass.refersTo(null), "the class of a frozen frame stays");
        LockSupport.unpark(thread);
        stepper.step();
        System.gc();
        Check.that(hiddenClass.refersTo(null), "the class goes once the frame has ended");
    }

    static WeakReference<Object> local;

    static void parkHolding() {
        Object held = new Object();
        local = new WeakReference<>(held);
        LockSupport.park();
        Reference.reachabilityFence(held);
    }

    static void abandonedThreadIsGarbage() throws Exception {
        var stepper = new Virtual.Stepper();
        var thread = new AtomicReference<>(stepper.start(FrozenFrames::parkHolding));
        stepper.step();
        System.gc();
        Check.that(!local.refersTo(null), "a frozen frame keeps its objects");
        thread.set(null);
        System.gc();
        Check.that(local.refersTo(null), "nothing keeps the objects of an abandoned thread");
    }

    static List<String> methodsOf(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(StackTraceElement::getMethodName).toList();
    }

    static void tracesEndAtTheVirtualThread() throws Exception {
        var stepper = new Virtual.Stepper();
        Thread carrier = Thread.currentThread();
        List<?>[] own = new List<?>[2];
        Thread thread = stepper.start(() -> {
            own[0] = methodsOf(new Throwable().getStackTrace());
            own[1] = methodsOf(carrier.getStackTrace());
            parkHolding();
        });
        stepper.step();
        Check.same(List.of("run"), own[0].subList(1, own[0].size()));
        Check.that(own[1].contains("step") && !own[1].contains("getStackTrace"), "the carrier's trace is " + own[1]);
        List<String> frozen = methodsOf(thread.getStackTrace());
        Check.same("park", frozen.get(0));
        Check.that(frozen.contains("parkHolding") && !frozen.contains("step"), "the parked trace is " + frozen);
    }

    static class Initializing {
        static {
            Thread.yield();  // It cannot leave its carrier here, and so goes on.
        }
    }

    static void vmFramesPin() throws Exception {
        var stepper = new Virtual.Stepper();
        Thread thread = stepper.start(Initializing::new);
        stepper.step();
        Check.same(Thread.State.TERMINATED, thread.getState());
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("jdk.trackAllThreads", "false");
        hotCodeChangesCarriers();
        invalidatedWhileFrozen();
        frameKeepsItsClassLoaded();
        abandonedThreadIsGarbage();
        tracesEndAtTheVirtualThread();
        vmFramesPin();
    }
}
