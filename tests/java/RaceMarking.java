// Flags: -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:+VerifyHeap -XX:StressGC=1m -XX:CompileThresholdScaling=0.05
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import sun.misc.Unsafe;

/**
 * Hides objects from a concurrent marking, by every way of moving a reference. An old object is taken out of its place, and
 * for a while only a new object refers to it, which marking does not visit. So only the barrier on that way can save it.
 * Some are replaced by new objects, which only the barrier's log can lead a young pause to. Arguments choose the ways.
 */
public class RaceMarking {
    // A token stays in its place for half a round. Only in a short round is a weakly held one often still there.
    static final int[] PLACES = {40, 120, 600};
    static final AtomicLong TAGS = new AtomicLong();
    static final Unsafe UNSAFE = FieldLayouts.UNSAFE;
    static final VarHandle ELEMENTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final long REFERENT = UNSAFE.objectFieldOffset(FieldLayouts.field(Reference.class, "referent"));
    static Object garbage;

    static native long newWeak(Object object);
    static native Object returnWeak(long weak);
    static native void storeWeak(long weak, Object[] array);
    static native void deleteWeak(long weak);
    static native void setTag(Object object, long tag);
    static native Object findTag(long tag);
    static native long newGlobal(Object object);
    static native void moveGlobal(long global, Object[] array);
    static native void setElement(Object[] array, int index, Object value);

    /** A place that holds one object. A weak one may lose it. */
    abstract static class Place {
        abstract void put(Object token);

        /** Leaves no strong reference behind. */
        abstract Object take();

        Object newToken(int number) { return new int[] {number}; }

        int numberOf(Object token) { return ((int[]) token)[0]; }

        boolean isWeak() { return false; }
    }

    static class InField extends Place {
        Object token;

        @Override void put(Object token) { this.token = token; }

        @Override Object take() {
            Object taken = token;
            token = null;
            return taken;
        }
    }

    static class InArray extends Place {
        final Object[] array = new Object[1];

        @Override void put(Object token) { array[0] = token; }

        @Override Object take() {
            Object taken = array[0];
            put(null);
            return taken;
        }
    }

    static class ByUnsafe extends InArray {
        @Override void put(Object token) { UNSAFE.putObjectVolatile(array, Unsafe.ARRAY_OBJECT_BASE_OFFSET, token); }
    }

    static class BySwap extends InArray {
        @Override void put(Object token) { ELEMENTS.getAndSet(array, 0, token); }
    }

    static class ByCompareAndSet extends InArray {
        @Override void put(Object token) { Check.that(ELEMENTS.compareAndSet(array, 0, array[0], token), "the swap succeeds"); }
    }

    static class ByCopy extends InArray {
        @Override void put(Object token) { System.arraycopy(new Object[] {token}, 0, array, 0, 1); }
    }

    static class ByReflection extends InArray {
        @Override void put(Object token) { Array.set(array, 0, token); }
    }

    static class ByJni extends InArray {
        @Override void put(Object token) { setElement(array, 0, token); }
    }

    static class ByCheckedCopy extends Place {
        final int[][] array = new int[1][];

        @Override void put(Object token) { System.arraycopy(new Object[] {token}, 0, array, 0, 1); }

        @Override Object take() {
            Object taken = array[0];
            put(null);
            return taken;
        }
    }

    static class InGlobalReference extends Place {
        long global;

        @Override void put(Object token) { global = newGlobal(token); }

        @Override Object take() {
            Object[] taken = new Object[1];
            moveGlobal(global, taken);
            return taken[0];
        }
    }

    /** It keeps its reference for as long as the token lives, so that the reference is old too. */
    static class InReference extends Place {
        WeakReference<Object> reference = new WeakReference<>(null);

        @Override void put(Object token) {
            if (!reference.refersTo(token)) reference = new WeakReference<>(token);
        }

        @Override Object take() {
            Object token = reference.get();
            Check.that(token != null || reference.refersTo(null), "a reference that gave null stays cleared");
            return token;
        }

        @Override boolean isWeak() { return true; }
    }

    static class InReferenceByUnsafe extends InReference {
        @Override Object take() { return UNSAFE.getObject(reference, REFERENT); }
    }

    static class InWeakGlobal extends Place {
        long weak;

        @Override void put(Object token) {
            deleteWeak(weak);
            weak = newWeak(token);
        }

        @Override Object take() { return returnWeak(weak); }

        @Override boolean isWeak() { return true; }
    }

    static class InWeakGlobalAsArgument extends InWeakGlobal {
        @Override Object take() {
            Object[] taken = new Object[1];
            storeWeak(weak, taken);
            return taken[0];
        }
    }

    static class ByTag extends Place {
        long tag;

        @Override void put(Object token) { setTag(token, tag = TAGS.incrementAndGet()); }

        @Override Object take() { return findTag(tag); }

        @Override boolean isWeak() { return true; }
    }

    static class Interned extends Place {
        int number;

        @Override void put(Object token) { number = numberOf(token); }

        @Override Object take() { return newToken(number); }

        @Override Object newToken(int number) { return Integer.toString(number).intern(); }

        @Override int numberOf(Object token) { return Integer.parseInt((String) token); }
    }

    static final List<Class<? extends Place>> WAYS = List.of(InField.class, InArray.class, ByUnsafe.class, BySwap.class,
            ByCompareAndSet.class, ByCopy.class, ByReflection.class, ByJni.class, ByCheckedCopy.class, InGlobalReference.class,
            InReference.class, InReferenceByUnsafe.class, InWeakGlobal.class, InWeakGlobalAsArgument.class, ByTag.class,
            Interned.class);

    /** A token that is away from its place. */
    record Hidden(Object token) { }

    /** Each turn takes a few tokens out, and puts back those that it took half a round ago. */
    static Runnable shuffle(Class<? extends Place> way, int count) {
        Place[] places = new Place[count];
        Hidden[] hidden = new Hidden[count];
        for (int i = 0; i < count; i++) {
            places[i] = newPlace(way);
            hidden[i] = new Hidden(places[i].newToken(i));
        }
        int[] turns = {0};
        return () -> {
            for (int i = 0; i < 20; i++) {
                int turn = turns[0]++;
                putBack(places, hidden, turn % count, turn % 37 == 0);
                takeOut(places, hidden, (turn + count / 2) % count);
                garbage = new byte[100];
            }
        };
    }

    static Check.Action shuffleAllSizes(Class<? extends Place> way) {
        List<Runnable> shuffles = Arrays.stream(PLACES).mapToObj(count -> shuffle(way, count)).toList();
        return () -> {
            shuffles.forEach(Runnable::run);
            Thread.sleep(1);
        };
    }

    static void putBack(Place[] places, Hidden[] hidden, int index, boolean isReplaced) {
        Check.equal(index, places[index].numberOf(hidden[index].token));
        places[index].put(isReplaced ? places[index].newToken(index) : hidden[index].token);
        hidden[index] = null;
    }

    static void takeOut(Place[] places, Hidden[] hidden, int index) {
        if (hidden[index] != null) return;
        Object token = places[index].take();
        Check.that(token != null || places[index].isWeak(), "a strong place keeps its token");
        hidden[index] = new Hidden(token != null ? token : places[index].newToken(index));
    }

    static Place newPlace(Class<? extends Place> way) {
        try {
            return way.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("jniprobe");
        List<Check.Action> steps = new ArrayList<>();
        for (Class<? extends Place> way : WAYS) {
            if (args.length == 0 || List.of(args).contains(way.getSimpleName())) steps.add(shuffleAllSizes(way));
        }
        System.gc();
        System.setProperty("seconds", System.getProperty("seconds", "1.5"));
        Racing.run(steps);
    }
}
