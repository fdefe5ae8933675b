import java.io.IOException;
import java.io.InputStream;

/** A loader asks its parent first. One that does not gets a class of its own under the same name. */
public class Delegation {
    public static class Token {}

    static final String NAME = "Delegation$Token";

    static class Child extends ClassLoader {
        Child() { super("child", Delegation.class.getClassLoader()); }

        Class<?> defineItself() throws IOException {
            try (InputStream file = getResourceAsStream(NAME + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(NAME, bytes, 0, bytes.length);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"java.lang.String", "java.sql.Date"}) {
            ClassLoader definer = new Child().loadClass(name).getClassLoader();
            System.out.println(name + " is from the " + (definer == null ? "boot" : definer.getName()) + " loader");
        }
        System.out.println("asking the parent gives the same Token: " + (new Child().loadClass(NAME) == Token.class));
        Object other = new Child().defineItself().getConstructor().newInstance();
        System.out.println("the child's own " + other.getClass().getName() + " is a Token: " + (other instanceof Token));
    }
}
