// Eager flags: -XX:-UseOnStackReplacement
import com.sun.jdi.*;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/** A debugger sees virtual threads, mounted or not, and follows one from carrier to carrier. */
public class DebuggedVirtualThreads {
    /** The program, which runs in a JVM of its own. It checks what the debugger has changed. */
    static class Program {
        record Point(int x, int y) {}

        static final AtomicLong turns = new AtomicLong();
        static final Object LOCK = new Object();
        static Thread subject;
        static Throwable prepared = new IllegalStateException();
        static volatile boolean isDone;
        static int result;

        static void pause() {}

        static int yielding(int value) {
            Thread.yield();
            return value + 1;
        }

        static void stepped() {
            int first = yielding(1);
            int second = yielding(first);
            result = yielding(second);
        }

        static int parked(int number) {
            Point point = new Point(number, 2);
            LockSupport.park();
            return number + point.x() * point.y();
        }

        static int parkedWithLock(int number) {
            Point point = new Point(number, 2);
            Object own = new Object();
            synchronized (own) {
                LockSupport.park();
            }
            return number + point.x() * point.y();
        }

        static void blocked() {
            synchronized (LOCK) {
                result = -1;
            }
        }

        static Thread start(String name, Runnable body) {
            return subject = Thread.ofVirtual().name(name).start(body);
        }

        static void stepAcrossCarriers() throws Exception {
            var stepper = new Virtual.Stepper();
            subject = stepper.start(Program::stepped);
            while (subject.isAlive()) stepper.stepElsewhere();
            Check.equal(42, result);
        }

        /** Parks often enough to be compiled, without its objects and its lock, and then once for the debugger. */
        static void parkWithLocals(IntUnaryOperator body) throws Exception {
            isDone = false;
            result = 0;
            start("parked", () -> {
                for (; !isDone; turns.incrementAndGet()) result = Math.max(result, body.applyAsInt(5));
            });
            for (turns.set(0); turns.get() < 6000; Thread.yield()) LockSupport.unpark(subject);
            // It may have a permit left.
            for (long seen = -1; seen != turns.get() || subject.getState() != Thread.State.WAITING; Thread.sleep(200)) {
                seen = turns.get();
            }
            pause();
            System.gc();
            isDone = true;
            LockSupport.unpark(subject);
            subject.join();
            Check.equal(100 + 5 * 2, result);
        }

        static void blockAndSleep() throws Exception {
            synchronized (LOCK) {
                Virtual.await(start("blocked", Program::blocked), Thread.State.BLOCKED);
                pause();
            }
            subject.join();
            var sleeper = Virtual.start(() -> {
                subject = Thread.currentThread();
                return Check.thrown(InterruptedException.class, () -> Thread.sleep(1_000_000));
            });
            while (subject.getState() != Thread.State.TIMED_WAITING) Thread.yield();
            pause();
            sleeper.get();
        }

        static void count() throws Exception {
            isDone = false;
            turns.set(0);
            start("counting", () -> {
                for (; !isDone; Thread.yield()) turns.incrementAndGet();
            });
            while (turns.get() == 0) Thread.yield();
            pause();
            isDone = true;
            subject.join();
        }

        public static void main(String[] arguments) throws Exception {
            Thread.ofVirtual().name("brief").start(() -> {}).join();
            pause();
            stepAcrossCarriers();
            parkWithLocals(Program::parked);
            parkWithLocals(Program::parkedWithLock);
            blockAndSleep();
            count();
            Check.same(prepared, Virtual.start(() -> Check.thrown(IllegalStateException.class, () -> {
                pause();
                while (true) Thread.onSpinWait();
            })).get());
        }
    }

    static VirtualMachine vm;
    static EventRequestManager requests;
    static ClassType program;
    static EventSet last;

    /** Resumes the program, and returns its next event, which must be of the given kind. */
    static <T extends Event> T next(Class<T> kind) throws InterruptedException {
        last.resume();
        last = vm.eventQueue().remove();
        Event event = last.iterator().next();
        Check.that(kind.isInstance(event), event + " is a " + kind.getSimpleName());
        return kind.cast(event);
    }

    static Location line(String method, int index) throws AbsentInformationException {
        return program.methodsByName(method).get(0).allLineLocations().get(index);
    }

    static Value staticValue(String name) {
        return program.getValue(program.fieldByName(name));
    }

    /** Runs to the next pause, and returns the thread that the program wants looked at. */
    static ThreadReference awaitSubject() throws Exception {
        Check.same(line("pause", 0), next(BreakpointEvent.class).location());
        return (ThreadReference) staticValue("subject");
    }

    static StackFrame frame(ThreadReference thread, String method) throws IncompatibleThreadStateException {
        return thread.frames().stream().filter(each -> each.location().method().name().equals(method)).findFirst()
                .orElseThrow();
    }

    static Value local(ThreadReference thread, String method, String name) throws Exception {
        StackFrame frame = frame(thread, method);
        return frame.getValue(frame.visibleVariableByName(name));
    }

    static void setLocal(ThreadReference thread, String method, String name, int value) throws Exception {
        StackFrame frame = frame(thread, method);
        frame.setValue(frame.visibleVariableByName(name), vm.mirrorOf(value));
    }

    static Location step(ThreadReference thread, int depth) throws InterruptedException {
        StepRequest request = requests.createStepRequest(thread, StepRequest.STEP_LINE, depth);
        request.enable();
        StepEvent event = next(StepEvent.class);
        requests.deleteEventRequest(request);
        Check.same(thread, event.thread());
        return event.location();
    }

    static void startAndEndAreReported() throws Exception {
        List<EventRequest> both = List.of(requests.createThreadStartRequest(), requests.createThreadDeathRequest());
        both.forEach(EventRequest::enable);
        ThreadReference thread;
        do {
            thread = next(ThreadStartEvent.class).thread();
        } while (!thread.isVirtual());
        Check.same("brief", thread.name());
        Check.same("VirtualThreads", thread.threadGroup().name());
        both.get(0).disable();
        Event event;
        do {
            event = next(Event.class);
        } while (event instanceof ThreadStartEvent);
        Check.same(thread, ((ThreadDeathEvent) event).thread());
        requests.deleteEventRequests(both);
        requests.createBreakpointRequest(line("pause", 0)).enable();
        ThreadGroupReference group = next(BreakpointEvent.class).thread().threadGroup();
        Check.that(group.threads().stream().anyMatch(each -> each.name().equals("main")), "its group lists main");
        Check.that(group.parent().threadGroups().contains(group), "its group's parent lists that");
    }

    static void stepsFollowTheThread() throws Exception {
        requests.createBreakpointRequest(line("stepped", 0)).enable();
        ThreadReference thread = next(BreakpointEvent.class).thread();
        Check.that(thread.isVirtual(), "the event is the virtual thread's");
        Check.same("enter", thread.frames().getLast().location().method().name());
        Check.same(line("stepped", 1), step(thread, StepRequest.STEP_OVER));
        Check.same(vm.mirrorOf(2), local(thread, "stepped", "first"));
        Check.same(line("yielding", 0), step(thread, StepRequest.STEP_INTO));
        setLocal(thread, "yielding", "value", 40);
        Check.same("stepped", step(thread, StepRequest.STEP_OUT).method().name());
        Check.same(line("stepped", 2), step(thread, StepRequest.STEP_OVER));
        Check.same(vm.mirrorOf(41), local(thread, "stepped", "second"));
    }

    static void parkedFramesCanBeReadAndChanged(String method, int locks) throws Exception {
        ThreadReference thread = awaitSubject();
        Check.equal(ThreadReference.THREAD_STATUS_WAIT, thread.status());
        Check.that(thread.isSuspended(), "it was suspended with all others");
        Check.same(vm.mirrorOf(5), local(thread, method, "number"));
        var point = (ObjectReference) local(thread, method, "point");
        Check.same(vm.mirrorOf(5), point.getValue(point.referenceType().fieldByName("x")));
        Check.same(point, local(thread, method, "point"));
        Check.same(locks == 0 ? List.of() : List.of(local(thread, method, "own")), thread.ownedMonitors());
        setLocal(thread, method, "number", 100);
    }

    static void blockedThreadsTellWhy() throws Exception {
        ThreadReference thread = awaitSubject();
        Check.equal(ThreadReference.THREAD_STATUS_MONITOR, thread.status());
        Check.same(staticValue("LOCK"), thread.currentContendedMonitor());
        Check.same("blocked", thread.frame(0).location().method().name());
        Check.same(List.of(), thread.ownedMonitors());
        awaitSubject().interrupt();
    }

    static long turns() {
        var counter = (ObjectReference) staticValue("turns");
        return ((LongValue) counter.getValue(counter.referenceType().fieldByName("value"))).value();
    }

    static void checkStandsStill() throws InterruptedException {
        long before = turns();
        Thread.sleep(50);
        Check.equal(before, turns());
    }

    static void threadsAreSuspendedApartFromCarriers() throws Exception {
        ThreadReference thread = awaitSubject();
        checkStandsStill();
        List<ThreadReference> carriers = vm.allThreads().stream().filter(each -> each.name().contains("worker")).toList();
        carriers.forEach(ThreadReference::resume);
        checkStandsStill();
        for (int round = 0; round < 20; round++) {
            long before = turns();
            thread.resume();
            while (turns() < before + 3) Thread.yield();
            thread.suspend();
            Check.same("enter", thread.frames().getLast().location().method().name());
            for (ThreadReference carrier : carriers) {
                carrier.suspend();
                Check.that(carrier.frames().stream().noneMatch(each -> each.location().declaringType().equals(program)),
                        "a carrier has only its own frames");
                carrier.resume();
            }
        }
        checkStandsStill();
    }

    static Process launch() throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(each -> each.name().endsWith("SocketListen")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("120000");
        String address = connector.startListening(arguments);
        var command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("--add-opens=java.base/java.lang=ALL-UNNAMED", "-Djdk.virtualThreadScheduler.parallelism=2",
                "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':')),
                "-cp", System.getProperty("java.class.path"), Program.class.getName()));
        Process process = new ProcessBuilder(command).inheritIO().start();
        vm = connector.accept(arguments);
        return process;
    }

    public static void main(String[] arguments) throws Exception {
        Process process = launch();
        try {
            requests = vm.eventRequestManager();
            last = vm.eventQueue().remove();
            ClassPrepareRequest prepared = requests.createClassPrepareRequest();
            prepared.addClassFilter(Program.class.getName());
            prepared.enable();
            program = (ClassType) next(ClassPrepareEvent.class).referenceType();

            startAndEndAreReported();
            stepsFollowTheThread();
            parkedFramesCanBeReadAndChanged("parked", 0);
            parkedFramesCanBeReadAndChanged("parkedWithLock", 1);
            blockedThreadsTellWhy();
            threadsAreSuspendedApartFromCarriers();
            next(BreakpointEvent.class).thread().stop((ObjectReference) staticValue("prepared"));
            next(VMDeathEvent.class);
            Check.equal(0, process.waitFor());
        } finally {
            process.destroyForcibly();
        }
    }
}
