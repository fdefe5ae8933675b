/** The message of a NullPointerException names the failed action and the null expression. */
public class NullMessages {
    NullMessages next;
    static NullMessages none;
    static StringBuilder builder;
    static int[][] rows = new int[1][];

    void take(StringBuilder a, Object[] b, Integer c) {}

    static void expect(String message, Check.Action action) {
        Check.same(message, Check.thrown(NullPointerException.class, action).getMessage());
    }

    public static void main(String[] args) {
        expect("Cannot invoke \"java.lang.StringBuilder.append(String)\" because \"NullMessages.builder\" is null",
                () -> builder.append(""));
        expect("Cannot invoke \"NullMessages.take(StringBuilder, Object[], java.lang.Integer)\""
                + " because \"NullMessages.none\" is null", () -> none.take(null, null, null));
        expect("Cannot read field \"next\" because \"local.next\" is null", () -> {
            NullMessages local = new NullMessages();
            none = local.next.next;
        });
        expect("Cannot store to int array because \"NullMessages.rows[String.length()]\" is null",
                () -> rows["".length()][0] = 1);
        expect("Cannot load from int array because \"NullMessages.rows[...]\" is null", () -> rows[args.length][0]++);
        expect("Cannot assign field \"next\"", () -> (args.length > 0 ? none : null).next = null);
        expect("Cannot invoke \"String.length()\" because the return value of"
                + " \"java.lang.System.getProperty(String)\" is null", () -> System.getProperty("none").length());
        expect(null, () -> {
            throw new NullPointerException();
        });
    }
}
