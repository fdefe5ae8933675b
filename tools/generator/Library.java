import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import sun.misc.Unsafe;

/** The constants and helpers through which generated programs reach the library's intrinsics. */
final class Library {
    static final String[] TEXTS = {"", "a", "abcabcabd", "the quick brown fox jumps over the lazy dog, twice over",
        "caf\u00e9 au lait, caf\u00e9 noir \u00ff", "\u0100", "ab\u20acabc\u6162ab and a tail longer than any vector",
        "abc\ud83d\ude00abd"};
    static final Class<?>[] CLASSES = {Object.class, Support.Node.class, Support.Leaf.class, int.class, int[].class,
        Support.Node[].class, Cloneable.class, Object[].class};

    static final Unsafe UNSAFE;
    static final long I_OFFSET, L_OFFSET, B_OFFSET, NEXT_OFFSET;
    static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET, INTS = Unsafe.ARRAY_INT_BASE_OFFSET;
    static final VarHandle I_FIELD, L_FIELD, S_FIELD, NEXT_FIELD;
    static final VarHandle INT_ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle LONG_IN_BYTES = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final MethodHandle READ, KIND;
    static final Method REFLECTED_READ;
    static final ByteBuffer BUFFER = ByteBuffer.wrap(Support.bytes);

    static {
        try {
            Field instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (Unsafe) instance.get(null);
            Class<?> node = Support.Node.class;
            I_OFFSET = UNSAFE.objectFieldOffset(node.getDeclaredField("i"));
            L_OFFSET = UNSAFE.objectFieldOffset(node.getDeclaredField("l"));
            B_OFFSET = UNSAFE.objectFieldOffset(node.getDeclaredField("b"));
            NEXT_OFFSET = UNSAFE.objectFieldOffset(node.getDeclaredField("next"));
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            I_FIELD = lookup.findVarHandle(node, "i", int.class);
            L_FIELD = lookup.findVarHandle(node, "l", long.class);
            S_FIELD = lookup.findVarHandle(node, "s", short.class);
            NEXT_FIELD = lookup.findVarHandle(node, "next", node);
            READ = lookup.findStatic(Support.class, "read", MethodType.methodType(int.class, node));
            KIND = lookup.findVirtual(node, "kind", MethodType.methodType(int.class));
            REFLECTED_READ = Support.class.getDeclaredMethod("read", node);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private Library() {}

    static long checksum(Checksum sum, int first, int from, int length) {
        sum.update(first);
        sum.update(Support.bytes, from, length);
        return sum.getValue();
    }

    static int encode(Charset charset, int from, int length) {
        return charset.encode(CharBuffer.wrap(Support.chars, from, length)).hashCode();
    }

    /** Encrypts some of the bytes with AES, decrypts and digests them. The key has 128, 192 or 256 bits. */
    static int crypt(String mode, int keyChoice, int length) {
        try {
            Cipher cipher = Cipher.getInstance("AES/" + mode);
            SecretKeySpec key = new SecretKeySpec(Support.bytes, 0, 16 + 8 * Support.index(keyChoice, 3), "AES");
            byte[] text = Arrays.copyOf(Support.bytes, length), start = Arrays.copyOfRange(Support.bytes, 50, 66);
            int hash = 0;
            for (int direction : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
                if (mode.startsWith("ECB")) cipher.init(direction, key);
                else if (mode.startsWith("GCM")) cipher.init(direction, key, new GCMParameterSpec(128, start));
                else cipher.init(direction, key, new IvParameterSpec(start));
                text = cipher.doFinal(text);
                hash = hash * 31 + Arrays.hashCode(text);
            }
            MessageDigest digest = MessageDigest.getInstance((keyChoice & 4) == 0 ? "SHA-1" : "SHA-256");
            return hash ^ Arrays.hashCode(digest.digest(text));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
