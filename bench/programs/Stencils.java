// Image filters, a heat equation, a histogram and edit distance: loops over primitive arrays.
import java.util.Random;
import java.util.concurrent.Callable;

public class Stencils implements Callable<Long> {
    private static final int WIDTH = 512;
    private final byte[] image = new byte[WIDTH * WIDTH], blurred = new byte[WIDTH * WIDTH];
    private final float[][] heat = new float[WIDTH][WIDTH], next = new float[WIDTH][WIDTH];

    public Stencils() {
        new Random(5).nextBytes(image);
    }

    private void blur() {
        for (int i = WIDTH; i < image.length - WIDTH; i++) {
            int around = (image[i - 1] & 255) + (image[i + 1] & 255) + (image[i - WIDTH] & 255) + (image[i + WIDTH] & 255);
            blurred[i] = (byte) Math.min(255, (around + 4 * (image[i] & 255)) / 7);
        }
    }

    private static void diffuse(float[][] from, float[][] to) {
        for (int y = 1; y < WIDTH - 1; y++) {
            for (int x = 1; x < WIDTH - 1; x++) {
                to[y][x] = 0.25f * (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
            }
        }
    }

    private int editDistance(int length) {
        int[][] cost = new int[length + 1][length + 1];
        for (int i = 0; i <= length; i++) cost[i][0] = cost[0][i] = i;
        for (int i = 1; i <= length; i++) {
            for (int j = 1; j <= length; j++) {
                int change = cost[i - 1][j - 1] + ((image[i] & 3) == (blurred[WIDTH + j] & 3) ? 0 : 1);
                cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
        }
        return cost[length][length];
    }

    @Override
    public Long call() {
        int[] histogram = new int[256];
        for (int i = 0; i < image.length; i++) heat[i / WIDTH][i % WIDTH] = image[i];
        for (int round = 0; round < 8; round++) {
            blur();
            diffuse(heat, next);
            diffuse(next, heat);
            for (byte value : blurred) histogram[value & 255]++;
        }
        return (long) Float.floatToIntBits(heat[100][100]) + histogram[128] + editDistance(1200);
    }
}
