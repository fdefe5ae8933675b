/** A subclass's narrow field can fill a gap in its superclass. */
public class Layout {
    static class Shape {
        long id;
        byte colour;
    }

    static class Label extends Shape {
        String text;
        short size;
    }

    public static void main(String[] args) {
        new Label();
    }
}
