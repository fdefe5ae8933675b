import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.core.ThreadLocalLeakPreventionListener;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.LoginConfig;

/** Tomcat with one application. A new deployment starts beside the old one, so that every request has an answer. */
final class Server {
    interface Visit {
        void run(URL application, int generation) throws Exception;
    }

    private static final Logger LOG = Logger.getLogger("org.apache");
    private static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

    private final Tomcat tomcat = new Tomcat();
    private final Path site;
    private final ReadWriteLock inUse = new ReentrantReadWriteLock();
    private final List<WeakReference<ClassLoader>> undeployed = new ArrayList<>();
    private Context current;
    private int generation;

    Server(Path home) throws LifecycleException {
        LOG.setLevel(Level.WARNING);
        site = home.resolve("site");
        tomcat.setBaseDir(home.toString());
        Connector connector = new Connector();
        connector.setPort(0);
        if (!connector.setProperty("address", HOST)) throw new IllegalStateException("cannot bind to " + HOST);
        tomcat.setConnector(connector);
        tomcat.getHost();
        // It replaces the worker threads after each deployment, which shows what the VM keeps of a thread.
        tomcat.getServer().addLifecycleListener(new ThreadLocalLeakPreventionListener());
        tomcat.start();
        current = deploy(generation);
    }

    private Context deploy(int number) {
        Context context = new StandardContext();
        context.setPath(number % 2 == 0 ? "/even" : "/odd");
        context.setDocBase(site.toString());
        context.addLifecycleListener(new Tomcat.FixContextListener());
        // Without this, Tomcat adds an authenticator that its own registry keeps for ever, on any VM.
        context.setLoginConfig(new LoginConfig("NONE", null, null, null));
        Wrapper servlet = Tomcat.addServlet(context, "till", "shop.Till");
        servlet.addInitParameter("generation", Integer.toString(number));
        servlet.addMapping("/till");
        tomcat.getHost().addChild(context);
        return context;
    }

    void redeploy() {
        Context old = current;
        Context next = deploy(generation + 1);
        inUse.writeLock().lock();
        current = next;
        generation++;
        inUse.writeLock().unlock();
        undeployed.add(new WeakReference<>(old.getLoader().getClassLoader()));
        tomcat.getHost().removeChild(old);
    }

    /** The deployment stays until the visit ends. */
    void visit(Visit visit) throws Exception {
        inUse.readLock().lock();
        try {
            visit.run(new URL("http", HOST, tomcat.getConnector().getLocalPort(), current.getPath() + "/"), generation);
        } finally {
            inUse.readLock().unlock();
        }
    }

    int generation() {
        return generation;
    }

    /** How many undeployed applications the collector has not freed. */
    int survivors() {
        undeployed.removeIf(loader -> loader.refersTo(null));
        return undeployed.size();
    }
}
