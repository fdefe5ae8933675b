import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/** Gives the compilers something of each kind to decide. The tests rely on its line numbers. */
public class Shapes {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Strip(int length) implements Shape { public int area() { return length * 31; } }

    static Shape kept = new Strip(1);

    static int measure(int size, IntUnaryOperator scale) {
        Shape local = new Square(size);
        kept = (size & 1) == 0 ? new Square(size >> 1) : new Strip(size);
        int sum = scale.applyAsInt(local.area()) + areaOf(kept);
        if (size == 9_000) sum = -sum;
        return switch (size & 3) { case 0 -> sum; case 1 -> sum + 7; default -> sum ^ size; };
    }

    static int areaOf(Object shape) { return ((Shape) shape).area(); }

    /** Is loaded under names that would be markup, if they were not kept as text. */
    public static class Renamed_0123456789_0123456789_01234 implements IntUnaryOperator {
        static int method_012345678(int x) { return x + "</script><script>window.hacked=1</script>".length(); }
        public int applyAsInt(int x) { return method_012345678(x); }
    }

    static IntUnaryOperator renamed() throws Exception {
        String name = "Shapes$Renamed_0123456789_0123456789_01234";
        String file = new String(Shapes.class.getResourceAsStream(name + ".class").readAllBytes(), StandardCharsets.ISO_8859_1);
        file = file.replace(name, "<img src=x onerror=hacked=1><!--<script>\"'")
                .replace("method_012345678", "a &lt\\\u00c3\u00a9\u00ed\u00a0\u00bd\u00ed\u00b8\u0080\u00c0\u0080");
        Class<?> type = MethodHandles.lookup().defineClass(file.getBytes(StandardCharsets.ISO_8859_1));
        return (IntUnaryOperator) type.getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        IntUnaryOperator odd = renamed();
        long sum = 0;
        for (int i = 0, end = Integer.parseInt(args[0]); i < end; i++) sum += measure(i, x -> x + 1) + odd.applyAsInt(i);
        System.gc();
        System.out.println(sum);
        if (args.length > 1) System.exit(0);
    }
}
