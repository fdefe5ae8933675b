import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Connects to a process as jconsole does, and prints the id that the process gives. */
public class JmxClient {
    public static void main(String[] args) throws Exception {
        VirtualMachine target = VirtualMachine.attach(args[0]);
        JMXServiceURL address = new JMXServiceURL(target.startLocalManagementAgent());
        target.detach();
        try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
            var connection = connector.getMBeanServerConnection();
            System.out.println(ManagementFactory.getPlatformMXBean(connection, RuntimeMXBean.class).getPid());
        }
    }
}
