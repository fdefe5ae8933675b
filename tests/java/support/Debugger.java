import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Does to Debugged what an IDE does, with one method here for each scene there. The arguments that start with a hyphen
 * are options for the debugged JVM. The others choose scenes, and without any it plays them all.
 */
public final class Debugger {
    private static final List<String> SCENES = List.of("locals", "stackObjects", "endlessLoop", "steps", "calls",
            "exceptions", "fields", "monitors", "popping", "earlyReturns", "hotSwap", "signals");

    private final DebugSession session;
    private final VirtualMachine vm;
    private final EventRequestManager requests;

    private Debugger(DebugSession session) {
        this.session = session;
        vm = session.vm;
        requests = session.requests;
    }

    public static void main(String[] arguments) throws Exception {
        List<String> options = Arrays.stream(arguments).filter(each -> each.startsWith("-")).toList();
        List<String> chosen = Arrays.stream(arguments).filter(each -> !each.startsWith("-")).toList();
        List<String> scenes = chosen.isEmpty() ? SCENES : chosen;
        try (DebugSession session = new DebugSession(options, scenes)) {
            for (String scene : scenes) {
                session.awaitPause();
                Debugger.class.getDeclaredMethod(scene).invoke(new Debugger(session));
                session.endRequests();
            }
            session.finish();
        }
    }

    private static Value field(ObjectReference object, String name) {
        return object.getValue(object.referenceType().fieldByName(name));
    }

    private static void setField(ObjectReference object, String name, Value value) throws Exception {
        object.setValue(object.referenceType().fieldByName(name), value);
    }

    void locals() throws Exception {
        List<String> names = session.thread.frames(0, 4).stream().map(each -> each.location().method().name()).toList();
        Check.same(List.of("pauseIf", "inner", "outer", "locals"), names);
        MonitorInfo lock = session.thread.ownedMonitorsAndFrames().get(0);
        Check.equal(1, lock.stackDepth());
        ObjectReference point = (ObjectReference) session.local("outer", "point");
        Check.same(point, lock.monitor());
        Check.same(session.thread, point.owningThread());
        Check.same(point, session.local("inner", "point"));
        Check.same(vm.mirrorOf(8), field(point, "y"));
        Check.same(vm.mirrorOf(7 * 1_000_000_007L), session.local("outer", "wide"));
        Check.same(vm.mirrorOf(3.5), session.local("outer", "half"));
        Check.same(vm.mirrorOf(1.75f), session.local("outer", "third"));
        Check.same("text", ((StringReference) session.local("outer", "neverRead")).value());
        Check.same(vm.mirrorOf(14), session.local("inner", "doubled"));

        // The frames' values must follow a collection, and a call on this thread must leave them alone.
        ClassType system = (ClassType) vm.classesByName("java.lang.System").get(0);
        system.invokeMethod(session.thread, system.methodsByName("gc").get(0), List.of(), 0);
        Method sum = point.referenceType().methodsByName("sum").get(0);
        Check.same(vm.mirrorOf(15), point.invokeMethod(session.thread, sum, List.of(), 0));
        Check.same(List.of(vm.mirrorOf(7), vm.mirrorOf(2)), ((ArrayReference) session.local("outer", "pair")).getValues());
        session.setLocal("inner", "doubled", vm.mirrorOf(1000));
        setField(point, "y", vm.mirrorOf(50));
    }

    void stackObjects() throws Exception {
        ObjectReference point = (ObjectReference) session.local("borrow", "point");
        setField(point, "x", vm.mirrorOf(40));
        session.setStatic("kept", point);
    }

    void endlessLoop() throws Exception {
        session.thread = session.threadNamed("spinner");
        Check.that(session.thread.isSuspended(), "the spinner is suspended");
        Value turns = session.staticValue("turns");
        Check.same(vm.mirrorOf(2.5), session.local("spin", "unused"));
        Check.same(turns, session.staticValue("turns"));
        session.enable(requests.createBreakpointRequest(session.method("next").location()));
        Check.same(session.method("next"), session.next(BreakpointEvent.class).location().method());
        session.setLocal("spin", "limit", vm.mirrorOf(-1L));
    }

    void steps() throws Exception {
        Method stepped = session.method("stepped");
        Check.same(DebugSession.line(stepped, 1), session.step(StepRequest.STEP_OUT));
        Check.same(session.method("twice").location(), session.step(StepRequest.STEP_INTO));
        Check.same(vm.mirrorOf(4), session.local("twice", "value"));
        Check.same(stepped, session.step(StepRequest.STEP_OUT).method());
        Check.same(DebugSession.line(stepped, 2), session.step(StepRequest.STEP_OVER));
        Check.same(DebugSession.line(stepped, 3), session.step(StepRequest.STEP_OVER));
        Check.same(vm.mirrorOf(16), session.local("stepped", "second"));
    }

    void calls() throws Exception {
        for (String classes : List.of("Debugged*", "java.lang.Double")) {
            MethodEntryRequest entries = requests.createMethodEntryRequest();
            MethodExitRequest exits = requests.createMethodExitRequest();
            entries.addClassFilter(classes);
            exits.addClassFilter(classes);
            entries.addThreadFilter(session.thread);
            exits.addThreadFilter(session.thread);
            session.enable(entries);
            session.enable(exits);
        }
        Check.same("pauseIf", session.next(MethodExitEvent.class).method().name());
        expectCall("twice", vm.mirrorOf(42));
        expectCall("longBitsToDouble", vm.mirrorOf(2.5));
        expectCall("<init>", vm.mirrorOfVoid());
        expectCall("sum", vm.mirrorOf(3));
        Check.same("pauseIf", session.next(MethodEntryEvent.class).method().name());
        session.awaitPause();
    }

    private void expectCall(String method, Value result) throws Exception {
        Check.same(method, session.next(MethodEntryEvent.class).method().name());
        MethodExitEvent exit = session.next(MethodExitEvent.class);
        Check.same(method, exit.method().name());
        Check.same(result, exit.returnValue());
    }

    void exceptions() throws Exception {
        for (String type : List.of("java.lang.IllegalStateException", "java.lang.ArithmeticException")) {
            session.enable(requests.createExceptionRequest(vm.classesByName(type).get(0), true, true));
        }
        Method catcher = session.method("catchBoth");
        for (int round = 0; round < 2; round++) {
            Check.same(session.staticValue("FAILURE"), expectThrow("fail", DebugSession.line(catcher, 2)));
            expectThrow("divide", DebugSession.line(catcher, 6));
            Check.same(vm.mirrorOf(0), session.local("divide", "divisor"));
        }
        expectThrow("fail", null);
        session.awaitPause();
    }

    private ObjectReference expectThrow(String thrower, Location handler) throws Exception {
        ExceptionEvent event = session.next(ExceptionEvent.class);
        Check.same(thrower, event.location().method().name());
        Check.same(handler, event.catchLocation());
        return event.exception();
    }

    void fields() throws Exception {
        Field y = session.nested("Point").fieldByName("y");
        session.enable(requests.createAccessWatchpointRequest(y));
        session.enable(requests.createModificationWatchpointRequest(y));
        session.enable(requests.createModificationWatchpointRequest(session.main.fieldByName("total")));
        AccessWatchpointEvent read = session.next(AccessWatchpointEvent.class);
        Check.same(session.local("useFields", "point"), read.object());
        Check.same(vm.mirrorOf(2), read.valueCurrent());
        for (Value written : List.of(vm.mirrorOf(3), vm.mirrorOf(1L), vm.mirrorOf(77))) {
            Check.same(written, session.next(ModificationWatchpointEvent.class).valueToBe());
        }
        session.awaitPause();
    }

    void monitors() throws Exception {
        ObjectReference lock = (ObjectReference) session.staticValue("kept");
        ThreadReference owner = session.thread;
        MonitorContendedEnterRequest blocks = requests.createMonitorContendedEnterRequest();
        MonitorContendedEnteredRequest enters = requests.createMonitorContendedEnteredRequest();
        MonitorWaitRequest waits = requests.createMonitorWaitRequest();
        MonitorWaitedRequest wakes = requests.createMonitorWaitedRequest();
        blocks.addClassFilter("Debugged*");
        enters.addClassFilter("Debugged*");
        session.enable(blocks);
        session.enable(enters);
        Check.same(lock, session.next(MonitorContendedEnterEvent.class).monitor());
        Check.same(lock, session.thread.currentContendedMonitor());
        Check.same(owner, lock.owningThread());
        Check.equal(2, lock.entryCount());
        Check.same(List.of(lock), owner.ownedMonitors());
        waits.addThreadFilter(session.thread);
        wakes.addThreadFilter(session.thread);
        session.enable(waits);
        session.enable(wakes);
        session.setStatic("mayEnd", vm.mirrorOf(true));
        Check.same(lock, session.next(MonitorContendedEnteredEvent.class).monitor());
        Check.equal(1, session.next(MonitorWaitEvent.class).timeout());
        Check.that(session.next(MonitorWaitedEvent.class).timedout(), "the wait has timed out");
    }

    /** Pops a frame that was called directly, and then one that was called through a method handle. */
    void popping() throws Exception {
        for (int round = 0; round < 2; round++) {
            if (round > 0) session.awaitPause();
            session.setLocal("popped", "number", vm.mirrorOf(9L));
            int depth = session.thread.frameCount();
            session.thread.popFrames(session.frame("popped"));
            Check.equal(depth - 2, session.thread.frameCount());
            Check.same(List.of(), session.thread.ownedMonitors());
            session.awaitPause();
            Check.equal(depth, session.thread.frameCount());
        }
    }

    void earlyReturns() throws Exception {
        session.step(StepRequest.STEP_OUT);
        session.thread.forceEarlyReturn(vm.mirrorOf(7.25));
        session.awaitPause();
        session.enable(requests.createExceptionRequest(vm.classesByName("java.lang.ArithmeticException").get(0), true, true));
        session.next(ExceptionEvent.class);
        session.thread.forceEarlyReturn(vm.mirrorOf(99));
    }

    void hotSwap() throws Exception {
        ReferenceType swapped = session.nested("Swapped");
        byte[] file = Debugger.class.getResourceAsStream("Debugged$Swapped.class").readAllBytes();
        String changed = new String(file, StandardCharsets.ISO_8859_1).replace("before the", "behind the");
        vm.redefineClasses(Map.of(swapped, changed.getBytes(StandardCharsets.ISO_8859_1)));
        StackFrame old = session.thread.frame(1);
        Check.that(old.location().method().isObsolete(), "the running body is obsolete");
        session.thread.popFrames(old);
        session.enable(requests.createBreakpointRequest(swapped.methodsByName("greet").get(0).location()));
        Check.same("greet", session.next(BreakpointEvent.class).location().method().name());
        session.awaitPause();
    }

    /** It needs -XX:+AllowRedefinitionToAddDeleteMethods, so it is played only when it is chosen. */
    void addedMethod() throws Exception {
        ClassType renamed = (ClassType) session.nested("Renamed");
        byte[] file = Debugger.class.getResourceAsStream("Debugged$Renamed.class").readAllBytes();
        String changed = new String(file, StandardCharsets.ISO_8859_1).replace("oldName", "newName");
        vm.redefineClasses(Map.of(renamed, changed.getBytes(StandardCharsets.ISO_8859_1)));
        Check.same(List.of("<init>", "call", "newName"), renamed.methods().stream().map(Method::name).sorted().toList());
        Method added = renamed.methodsByName("newName").get(0);
        Check.same(vm.mirrorOf(8), renamed.invokeMethod(session.thread, added, List.of(vm.mirrorOf(7)), 0));
        session.enable(requests.createBreakpointRequest(added.location()));
        Check.same(added, session.next(BreakpointEvent.class).location().method());
        session.setLocal("newName", "value", vm.mirrorOf(41));
    }

    /** With -XX:StressGC, collections run before and after the change, while the thread stays suspended. */
    void youngLocal() throws Exception {
        for (int i = 0; i < 20; i++) vm.mirrorOf("x".repeat(200_000));
        StringReference young = vm.mirrorOf("young");
        young.disableCollection();
        session.setLocal("youngLocal", "text", young);
        young.enableCollection();
        for (int i = 0; i < 20; i++) vm.mirrorOf("x".repeat(200_000));
    }

    void signals() throws Exception {
        ThreadReference sleeper = session.threadNamed("sleeper");
        Check.equal(ThreadReference.THREAD_STATUS_SLEEPING, sleeper.status());
        Check.that(sleeper.threadGroup().threads().contains(session.thread), "the group has the main thread too");
        Check.same(vm.topLevelThreadGroups(), List.of(sleeper.threadGroup().parent()));
        sleeper.interrupt();
        session.awaitPause();
        sleeper.stop((ObjectReference) session.staticValue("FAILURE"));
    }
}
