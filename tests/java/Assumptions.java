// Flags: -Xbatch -XX:TieredStopAtLevel=3 -XX:CompileThresholdScaling=0.1
// Expect: retirement level=3 method=Assumptions$SiteReader*::read
// Expect: retirement level=3 method=Assumptions::sum
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;

/** Of many methods that rest on call sites or on the classes so far, each sees every change that concerns it. */
public class Assumptions {
    static final int CALLS_TO_COMPILE = 2000;
    static final MutableCallSite SHARED = new MutableCallSite(constant(0));

    static MethodHandle constant(int value) { return MethodHandles.constant(int.class, value); }

    interface Reader {
        MutableCallSite site();

        int read() throws Throwable;
    }

    static class SiteReader implements Reader {
        static final MutableCallSite OWN = new MutableCallSite(constant(0));
        static final MethodHandle OWN_INVOKER = OWN.dynamicInvoker(), SHARED_INVOKER = SHARED.dynamicInvoker();

        @Override public MutableCallSite site() { return OWN; }

        @Override public int read() throws Throwable {
            return (int) OWN_INVOKER.invokeExact() + (int) SHARED_INVOKER.invokeExact();
        }
    }

    static Object newCopyOf(Class<?> type) throws ReflectiveOperationException {
        Class<?> copy = MethodHandles.lookup().defineHiddenClass(Definer.bytesOf(type), true).lookupClass();
        return copy.getDeclaredConstructor().newInstance();
    }

    static void heat(Reader reader, int expected) throws Throwable {
        for (int i = 0; i < CALLS_TO_COMPILE; i++) Check.equal(expected, reader.read());
    }

    static void callSitesChange() throws Throwable {
        List<Reader> readers = new ArrayList<>();
        for (int i = 0; i < 8; i++) readers.add((Reader) newCopyOf(SiteReader.class));
        for (Reader reader : readers) heat(reader, 0);
        System.gc();
        for (int changed = 0; changed < readers.size(); changed++) {
            SHARED.setTarget(SHARED.getTarget());
            readers.get(changed).site().setTarget(constant(1));
            for (int i = 0; i < readers.size(); i++) heat(readers.get(i), i <= changed ? 1 : 0);
        }
        readers.subList(4, 8).clear();
        System.gc();
        SHARED.setTarget(constant(10));
        for (Reader reader : readers) heat(reader, 11);
    }

    abstract static class Base {
        int inherited() { return 1; }

        abstract int own();
    }

    static class Plain extends Base {
        @Override int own() { return 10; }
    }

    static class Overrider extends Base {
        @Override int inherited() { return 2; }

        @Override int own() { return 20; }
    }

    static int sum(Base base) { return base.inherited() + base.own(); }

    static void heat(Class<?> type, int expected) throws ReflectiveOperationException {
        Base base = (Base) newCopyOf(type);
        for (int i = 0; i < CALLS_TO_COMPILE; i++) Check.equal(expected, sum(base));
    }

    /** A collection unloads the subclasses so far, and the next ones may take their addresses. */
    static void subclassesComeAndGo() throws ReflectiveOperationException {
        for (int round = 0; round < 12; round++) {
            heat(round % 3 == 2 ? Overrider.class : Plain.class, round % 3 == 2 ? 22 : 11);
            if (round % 4 != 1) System.gc();
        }
    }

    public static void main(String[] args) throws Throwable {
        callSitesChange();
        subclassesComeAndGo();
    }
}
