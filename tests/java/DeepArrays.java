// Flags: -Xmx32m
import java.io.Serializable;
import java.lang.reflect.Array;

/** An array of 255 dimensions has some 760 supertypes, and knows each of them. */
public class DeepArrays {
    static Class<?> arrayOf(Class<?> type, int dimensions) {
        return dimensions == 0 ? type : arrayOf(type.arrayType(), dimensions - 1);
    }

    public static void main(String[] args) {
        Class<?> deepest = arrayOf(int.class, 255);
        for (int dimensions = 0; dimensions < 255; dimensions++) {
            Check.that(arrayOf(Serializable.class, dimensions).isAssignableFrom(deepest), dimensions + " dimensions");
        }
        Check.that(!arrayOf(Object.class, 255).isAssignableFrom(deepest), "an int is no Object");
        Check.thrown(IllegalArgumentException.class, () -> Array.newInstance(deepest, 0));
    }
}
