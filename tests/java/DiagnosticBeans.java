import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import javax.management.Descriptor;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.RuntimeMBeanException;

/** The DiagnosticCommand bean describes and runs the commands, and HotSpotDiagnosticMXBean dumps the heap. */
public class DiagnosticBeans {
    static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    static final HotSpotDiagnosticMXBean DIAGNOSTICS =
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    static ObjectName commands;

    static String run(String operation, String... words) throws Exception {
        String[] signature = {String[].class.getName()};
        return (String) SERVER.invoke(commands, operation, new Object[] {words}, signature);
    }

    static void description() throws Exception {
        MBeanOperationInfo setFlag = Arrays.stream(SERVER.getMBeanInfo(commands).getOperations())
                .filter(it -> it.getName().equals("vmSetFlag")).findAny().orElseThrow();
        Descriptor command = setFlag.getDescriptor();
        Check.same("VM.set_flag", command.getFieldValue("dcmd.name"));
        Check.same(Release.HAS_SECURITY_MANAGER ? "control" : null, command.getFieldValue("dcmd.permissionName"));
        Descriptor arguments = (Descriptor) command.getFieldValue("dcmd.arguments");
        Descriptor value = (Descriptor) arguments.getFieldValue("string value");
        Check.same("STRING", value.getFieldValue("dcmd.arg.type"));
        Check.same(false, value.getFieldValue("dcmd.arg.isMandatory"));
        Check.same(1, value.getFieldValue("dcmd.arg.position"));
    }

    static void running() throws Exception {
        Check.that(run("threadPrint").contains("at DiagnosticBeans.running("), "a thread sees its own stack");
        run("vmSetFlag", "HeapDumpGzipLevel", "3");
        Check.same("3", DIAGNOSTICS.getVMOption("HeapDumpGzipLevel").getValue());
        Check.same(VMOption.Origin.MANAGEMENT, DIAGNOSTICS.getVMOption("HeapDumpGzipLevel").getOrigin());
        Check.that(run("vmSetFlag", "MaxHeapSize", "1").contains("cannot be changed"), "a failure is ordinary output");
        Throwable refusal = Check.thrown(RuntimeMBeanException.class, () -> run("threadPrint", "-x")).getCause();
        Check.same(IllegalArgumentException.class, refusal.getClass());
        Check.thrown(ReflectionException.class, () -> run("gcHeapDump", "only-for-attached-tools.hprof"));
    }

    static void dumping() throws IOException {
        Path folder = Files.createTempDirectory("dump");
        Path file = folder.resolve("\u00e9\ud83d\ude00.hprof");
        try {
            DIAGNOSTICS.dumpHeap(file.toString(), true);
            byte[] dump = Files.readAllBytes(file);
            Check.same("JAVA PROFILE 1.0.2", new String(dump, 0, 18));
            Check.same("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
            Check.thrown(IOException.class, () -> DIAGNOSTICS.dumpHeap(file.toString(), false));
            Check.that(Arrays.equals(dump, Files.readAllBytes(file)), "the first dump is still there");
        } finally {
            Files.deleteIfExists(file);
            Files.delete(folder);
        }
    }

    public static void main(String[] args) throws Exception {
        commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        description();
        running();
        dumping();
    }
}
