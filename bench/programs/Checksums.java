// CRC32, CRC32C, Adler32, MD5, SHA-1, SHA-256 and Base64 over one buffer.
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

public class Checksums implements Callable<Long> {
    private final byte[] data = new byte[1 << 20];

    public Checksums() {
        new Random(2).nextBytes(data);
    }

    @Override
    public Long call() throws Exception {
        long sum = 0;
        for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            for (int size : new int[] {64, 1024, 65536}) {
                for (int at = 0; at < data.length; at += size) checksum.update(data, at, size);
            }
            sum += checksum.getValue();
        }
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256"}) {
            sum += Arrays.hashCode(MessageDigest.getInstance(name).digest(data));
        }
        return sum + Base64.getDecoder().decode(Base64.getEncoder().encode(data))[12345];
    }
}
