// Flags: -Xbatch -XX:CompileThresholdScaling=0.05
// Flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,JitRewrittenFinals::*
// Expect: allocation level={3,4} method=JitRewrittenFinals::sum class=JitRewrittenFinals$Cell fate=heap
import java.lang.reflect.Field;

/** Escape analysis does not keep a final field's value across a call that sets it by reflection. */
public class JitRewrittenFinals {
    static final class Cell {
        final int value;

        Cell(int value) { this.value = value; }
    }

    static Field valueField;

    static void rewrite(Cell cell, int value) throws IllegalAccessException { valueField.setInt(cell, value); }

    /** `cell` is first an object that exists, and then ones that escape analysis removes. */
    static int sum(Cell first, int turns) throws IllegalAccessException {
        int sum = 0;
        Cell cell = first;
        for (int i = 0; i < turns; i++) {
            rewrite(first, 100 + i);
            sum += cell.value;
            cell = new Cell(i);
        }
        return sum;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        valueField = Cell.class.getDeclaredField("value");
        valueField.setAccessible(true);
        for (int i = 0; i < 2000; i++) Check.equal(100 + 0 + 1 + 2 + 3, sum(new Cell(-7), 5));
    }
}
