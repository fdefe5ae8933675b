import java.lang.reflect.Method;
import java.util.List;

/** Breakpoints that come and go, and those in classes that are redefined. */
public final class Breakpoints {
    static final int DUPLICATE = 40, NOT_FOUND = 41;
    static final int AFTER_THE_CALL = 6; // In Target.around().
    static final Jvmti.Listener PLACES = (event, method, bci) -> method + "@" + bci;

    static final class Target {
        static String around(Check.Action action) throws Throwable {
            action.run();
            return "old";
        }
    }

    static final class Inlined {
        static int increment(int value) {
            return value + 1;
        }
    }

    public static void main(String[] arguments) throws Throwable {
        comeAndGo();
        othersOutlastTheLast();
        inRunningBody(Rewriter.replaceConstant(Rewriter.fileOf(Target.class), "none", "none"), "around@6");
        inRunningBody(Rewriter.replaceConstant(Rewriter.fileOf(Target.class), "old", "new"));
        leaveNoMarkOnCompilation();
    }

    static Method target() throws NoSuchMethodException {
        return Target.class.getDeclaredMethod("around", Check.Action.class);
    }

    static List<String> hitsOf(Check.Action inside) throws Throwable {
        return Jvmti.notesOf(() -> Target.around(inside), PLACES, Jvmti.BREAKPOINT);
    }

    static void comeAndGo() throws Throwable {
        for (int i = 0; i < 3; i++) {
            Check.equal(0, Jvmti.setBreakpoint(target(), 0));
            Check.equal(DUPLICATE, Jvmti.setBreakpoint(target(), 0));
            Check.equal(0, Jvmti.setBreakpoint(target(), AFTER_THE_CALL));
            Check.same(List.of("around@0", "around@6"), hitsOf(System::gc));
            Check.equal(0, Jvmti.clearBreakpoint(target(), 0));
            Check.same(List.of("around@6"), hitsOf(System::gc));
            Check.equal(0, Jvmti.clearBreakpoint(target(), AFTER_THE_CALL));
            Check.equal(NOT_FOUND, Jvmti.clearBreakpoint(target(), AFTER_THE_CALL));
            Check.same(List.of(), hitsOf(System::gc));
        }
    }

    static void setAndClear() throws NoSuchMethodException {
        Check.equal(0, Jvmti.setBreakpoint(target(), 0));
        Check.equal(0, Jvmti.clearBreakpoint(target(), 0));
        System.gc();
    }

    static void watched() throws NoSuchMethodException {
        Check.equal(0, Jvmti.watchCaller());
        setAndClear();
    }

    /** The interpreter stops looking at each bytecode after the last breakpoint, unless something else needs that. */
    static void othersOutlastTheLast() throws Throwable {
        Jvmti.Listener inAround = (event, method, number) -> method.equals("around") ? method : null;
        Check.Action action = () -> Target.around(Breakpoints::setAndClear);
        Check.equal(4, Jvmti.notesOf(action, inAround, Jvmti.STEP).size());
        Check.equal(1, Jvmti.notesOf(action, inAround, Jvmti.METHOD_EXIT).size());
        Check.same(List.of("watched@0"), Jvmti.notesOf(Breakpoints::watched, PLACES, Jvmti.FRAME_POP));
    }

    /** A frame that began before a redefinition stops at a later breakpoint only if its body is equivalent. */
    static void inRunningBody(byte[] file, String... expected) throws Throwable {
        Check.equal(0, Jvmti.setBreakpoint(target(), AFTER_THE_CALL));
        Check.same(List.of(expected), hitsOf(() -> {
            Check.equal(0, Jvmti.redefine(Target.class, file));
            Check.equal(NOT_FOUND, Jvmti.clearBreakpoint(target(), AFTER_THE_CALL));
            Check.equal(0, Jvmti.setBreakpoint(target(), AFTER_THE_CALL));
            System.gc();
        }));
        Check.same(List.of("around@6"), hitsOf(System::gc));
        Check.equal(0, Jvmti.clearBreakpoint(target(), AFTER_THE_CALL));
    }

    static int oftenStopped(int value) {
        return value >= 0 ? value + 1 : -value;
    }

    static int oftenOutdated(int value) {
        return value >= 0 ? Inlined.increment(value) : -value;
    }

    static void warmUp() {
        for (int i = 0; i < 20_000; i++) Check.equal(oftenStopped(i), oftenOutdated(i));
    }

    /** The code of both methods must still leave out the path that has never run. debugging.sh looks for the traps. */
    static void leaveNoMarkOnCompilation() throws NoSuchMethodException {
        Method method = Breakpoints.class.getDeclaredMethod("oftenStopped", int.class);
        for (int i = 0; i < 20; i++) {
            warmUp();
            Check.equal(0, Jvmti.setBreakpoint(method, 0));
            Check.equal(0, Jvmti.clearBreakpoint(method, 0));
            Check.equal(0, Jvmti.redefine(Inlined.class, Rewriter.fileOf(Inlined.class)));
        }
        warmUp();
        Check.equal(1, oftenStopped(-1));
        Check.equal(1, oftenOutdated(-1));
    }
}
