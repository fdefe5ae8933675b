// Up to: 21
// Flags: -Djava.security.manager=allow
import java.security.AccessControlContext;
import java.security.AccessControlException;
import java.security.AccessController;
import java.security.Permission;
import java.security.PermissionCollection;
import java.security.Permissions;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;

/** What a security manager needs of the VM. */
@SuppressWarnings("removal")
public class AccessControl {
    static final Permission GRANTED = new RuntimePermission("exitVM.0");  // To all code on the class path.

    static class Action implements PrivilegedAction<Boolean> {
        final boolean asks;

        Action(boolean asks) { this.asks = asks; }

        @Override
        public Boolean run() {
            try {
                if (asks) AccessController.checkPermission(GRANTED);
                return true;
            } catch (AccessControlException refused) {
                return false;
            }
        }
    }

    /** Only the VM's stack walk reads the context, which to a compiler looks unused. */
    static boolean isAllowed(ProtectionDomain[] domains, boolean asks) {
        return AccessController.doPrivileged(new Action(asks), new AccessControlContext(domains));
    }

    static void contextsSurviveCompilation() {
        PermissionCollection enough = new Permissions();
        enough.add(GRANTED);
        ProtectionDomain[] trusted = {new ProtectionDomain(null, enough)};
        ProtectionDomain[] untrusted = {new ProtectionDomain(null, new Permissions())};
        for (int i = 0; i < 20_000; i++) {
            boolean asks = i % 100 == 0;
            Check.that(isAllowed(trusted, asks), "the trusted context is allowed");
            Check.that(isAllowed(untrusted, asks) != asks, "the other is refused when it asks");
        }
    }

    static class Handler implements sun.misc.SignalHandler {
        @Override
        public void handle(sun.misc.Signal signal) {}
    }

    static Object restrictedConstant() { return sun.misc.Unsafe[].class; }

    static Object restrictedSupertype() { return new Handler(); }

    static void restrictedPackages() {
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPackageAccess(String name) {
                if (!name.startsWith("java.")) super.checkPackageAccess(name);
            }
        });
        for (int attempt = 0; attempt < 3; attempt++) {
            Check.thrown(AccessControlException.class, AccessControl::restrictedConstant);
            Check.thrown(AccessControlException.class, () -> Class.forName("sun.misc.Signal"));
        }
        Check.thrown(AccessControlException.class, AccessControl::restrictedSupertype);
        Check.same("javax.net.SocketFactory", javax.net.SocketFactory.class.getName());
    }

    public static void main(String[] args) {
        contextsSurviveCompilation();
        restrictedPackages();
    }
}
