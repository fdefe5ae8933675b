// AES in the modes CBC, CTR and GCM.
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class Ciphers implements Callable<Long> {
    private final SecretKeySpec key = new SecretKeySpec(new byte[16], "AES");
    private final byte[] data = new byte[1 << 19];

    @Override
    public Long call() throws Exception {
        long sum = 0;
        for (String mode : new String[] {"CBC", "CTR", "GCM"}) {
            Cipher cipher = Cipher.getInstance("AES/" + mode + "/NoPadding");
            var start = mode.equals("GCM") ? new GCMParameterSpec(128, new byte[12]) : new IvParameterSpec(new byte[16]);
            cipher.init(Cipher.ENCRYPT_MODE, key, start);
            byte[] secret = cipher.doFinal(data);
            cipher.init(Cipher.DECRYPT_MODE, key, start);
            sum += Arrays.hashCode(secret) + cipher.doFinal(secret).length;
        }
        return sum;
    }
}
