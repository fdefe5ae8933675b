import com.sun.jdi.*;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.file.Path;
import java.util.*;

/** Starts Debugged in a JVM of its own, and debugs it over the loopback interface. */
final class DebugSession implements AutoCloseable {
    final VirtualMachine vm;
    final EventRequestManager requests;
    final ClassType main;
    /** The thread of the last event. */
    ThreadReference thread;

    private final Process process;
    private final Deque<Event> unseen = new ArrayDeque<>();
    private final List<EventRequest> ofScene = new ArrayList<>();
    private EventSet last;

    DebugSession(List<String> options, List<String> scenes) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(each -> each.name().endsWith("SocketListen")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("120000");
        String address = connector.startListening(arguments);
        List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':'))));
        command.addAll(options);
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Debugged"));
        command.addAll(scenes);
        process = new ProcessBuilder(command).inheritIO().start();
        vm = connector.accept(arguments);
        requests = vm.eventRequestManager();
        last = vm.eventQueue().remove();

        ClassPrepareRequest prepared = requests.createClassPrepareRequest();
        prepared.addClassFilter("Debugged");
        prepared.enable();
        main = (ClassType) next(ClassPrepareEvent.class).referenceType();
        requests.createBreakpointRequest(line(method("pauseIf"), 1)).enable();
    }

    /** Resumes the program, and returns its next event, which must be of the given kind. */
    <T extends Event> T next(Class<T> kind) throws InterruptedException {
        if (unseen.isEmpty()) {
            if (last != null) last.resume();
            last = vm.eventQueue().remove();
            unseen.addAll(last);
        }
        Event event = unseen.remove();
        Check.that(kind.isInstance(event), event + " is a " + kind.getSimpleName());
        if (event instanceof LocatableEvent located) thread = located.thread();
        return kind.cast(event);
    }

    void awaitPause() throws InterruptedException {
        Check.same("pauseIf", next(BreakpointEvent.class).location().method().name());
    }

    /** Enables a request until endRequests(). */
    void enable(EventRequest request) {
        request.enable();
        ofScene.add(request);
    }

    void endRequests() {
        requests.deleteEventRequests(ofScene);
        ofScene.clear();
    }

    /** Steps by a line, and returns where the thread then is. */
    Location step(int depth) throws InterruptedException {
        enable(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth));
        Location location = next(StepEvent.class).location();
        endRequests();
        return location;
    }

    ReferenceType nested(String name) {
        return vm.classesByName("Debugged$" + name).get(0);
    }

    Method method(String name) {
        return main.methodsByName(name).get(0);
    }

    /** The start of a line of the method, counted from 0 and only among those that have code. */
    static Location line(Method method, int index) throws AbsentInformationException {
        return method.allLineLocations().get(index);
    }

    ThreadReference threadNamed(String name) {
        return vm.allThreads().stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    }

    /** The youngest frame of the method. */
    StackFrame frame(String method) throws IncompatibleThreadStateException {
        return thread.frames().stream().filter(each -> each.location().method().name().equals(method)).findFirst()
                .orElseThrow();
    }

    Value local(String method, String name) throws Exception {
        StackFrame frame = frame(method);
        return frame.getValue(frame.visibleVariableByName(name));
    }

    void setLocal(String method, String name, Value value) throws Exception {
        StackFrame frame = frame(method);
        frame.setValue(frame.visibleVariableByName(name), value);
    }

    Value staticValue(String name) {
        return main.getValue(main.fieldByName(name));
    }

    void setStatic(String name, Value value) throws Exception {
        main.setValue(main.fieldByName(name), value);
    }

    /** Lets the program end, which it must do without a failure. */
    void finish() throws InterruptedException {
        next(VMDeathEvent.class);
        Check.equal(0, process.waitFor());
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
