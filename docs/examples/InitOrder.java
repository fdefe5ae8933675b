/** A class is loaded when it is needed, and initialised only at its first active use, after its superclass. */
public class InitOrder {
    static int announce(String text) {
        System.out.println(text);
        return 1;
    }

    static class Animal {
        static int legs = announce("  Animal is initialised");
    }

    static class Dog extends Animal {
        static final int TAILS = 1;
        static int tricks = announce("  Dog is initialised");
    }

    public static void main(String[] args) {
        announce("a constant");
        int tails = Dog.TAILS;
        announce("an array");
        Dog[] pack = new Dog[tails];
        announce("an inherited field");
        Dog.legs++;
        announce("an instance");
        pack[0] = new Dog();
    }
}
