/** The program whose whole run Compare times as start-up. */
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, world");
    }
}
