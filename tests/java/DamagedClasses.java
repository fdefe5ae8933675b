// Flags: -Xmx64m -XX:MetaspaceSize=2m
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/** Seeded damage to our own class files gives Java errors. Arguments: the number of mutants, and the seed. */
public class DamagedClasses {
    /** It has no loop, so that no small change makes it run for ever. */
    @Deprecated
    public static class Sample implements Callable<Object> {
        static final long LIMIT = 1L << 40;
        private double weight = 1.5;
        private final int[][] grid = new int[2][3];

        record Pair<T>(T first, int second) {}

        @Override
        public Object call() throws IllegalStateException {
            List<String> names = Arrays.asList("a", "b");
            long total = LIMIT + (long) weight++;
            try {
                total += grid[1][names.size()] / grid[0][0];
            } catch (ArithmeticException e) {
                total -= names.get(0).length();
            }
            switch ((int) total) {
                case 0, 1, 2 -> total <<= 2;
                case 1000 -> weight = -weight;
                default -> total ^= 5;
            }
            Object boxed = total > 3 ? new StringBuilder("x").append(total) : (Object) weight;
            return boxed instanceof CharSequence text ? text.length() : boxed;
        }
    }

    static boolean survives(byte[] bytes, boolean runs) {
        try {
            Class<?> type = new Definer().define(bytes);
            type.getDeclaredFields();
            type.getRecordComponents();
            type.getModifiers();
            type.getNestHost();
            type.getPermittedSubclasses();
            for (var method : type.getDeclaredMethods()) method.getParameters();
            if (runs) ((Callable<?>) type.getConstructor().newInstance()).call();
            return true;
        } catch (Exception | LinkageError | InternalError | OutOfMemoryError | StackOverflowError e) {
            return false;
        }
    }

    public static void main(String[] args) {
        int mutants = args.length > 0 ? Integer.parseInt(args[0]) : 1500;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        byte[] old = Definer.bytesOf(Sample.class);
        old[7] = 49;
        byte[][] originals = {Definer.bytesOf(Sample.class), old, Definer.bytesOf(Sample.Pair.class), Definer.bytesOf(DamagedClasses.class)};
        Check.that(survives(originals[0], true) && survives(old, false), "the originals are good");
        int survivors = 0;
        for (int i = 0; i < mutants; i++) {
            int kind = i % originals.length;
            byte[] bytes = originals[kind].clone();
            for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
                // Code and attributes lie at the end.
                int at = bytes.length - 1 - random.nextInt(random.nextBoolean() ? bytes.length : bytes.length / 3);
                bytes[at] = (byte) (random.nextBoolean() ? random.nextInt() : bytes[at] + random.nextInt(5) - 2);
            }
            if (survives(bytes, kind == 0)) survivors++;
        }
        Check.that(survivors > mutants / 20 && survivors < mutants * 3 / 4, survivors + " mutants are accepted: some, but not most");
    }
}
