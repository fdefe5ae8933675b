/** Throws very often at one place, and then as often as asked at another, whose last message it prints. */
public class Throws {
    static final int[] EMPTY = {};

    static int first(int index) { return index < 0 ? 0 : EMPTY[index]; }
    static int second(int index) { return index < 0 ? 0 : EMPTY[index]; }

    public static void main(String[] args) {
        String message = null;
        for (int turn = -50_000, end = Integer.parseInt(args[0]); turn < end; turn++) {
            try {
                message = String.valueOf(turn < 0 ? first(7) : second(7));
            } catch (ArrayIndexOutOfBoundsException e) {
                message = e.getMessage();
            }
        }
        System.out.println(message);
    }
}
