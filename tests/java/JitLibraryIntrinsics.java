// Expect: inlining level=4 reason=intrinsic callee=*BigInteger::impl{MultiplyToLen,MontgomeryMultiply,MontgomerySquare}
// Expect: inlining level=3 reason=intrinsic callee=*BigInteger::implSquareToLen
// Expect: inlining level=4 reason=intrinsic callee=*{MD5::implCompress0,vectorizedMismatch,Unsafe::copyMemory0}
// Expect if avx2: inlining level=4 reason=intrinsic callee=*SHA5::implCompress0
// Expect if sha_ni: inlining level=4 reason=intrinsic callee=*{SHA,SHA2}::implCompress0
// Expect if aes: inlining level=4 reason=intrinsic callee=*Base64*::{encodeBlock,decodeBlock}
// Expect if aes: inlining level=4 reason=intrinsic callee=*CRC32::{updateBytes0,updateByteBuffer0}
// Expect if aes: inlining level=4 reason=intrinsic callee=*CRC32C::{updateBytes,updateDirectByteBuffer}
// Expect if aes: inlining level=3 reason=intrinsic callee=*Adler32::{updateBytes,updateByteBuffer}
// Expect if aes: inlining level=3 reason=intrinsic callee=*AESCrypt::impl{Encrypt,Decrypt}Block
// Expect if aes: inlining level=3 reason=intrinsic callee=*CipherBlockChaining::impl{Encrypt,Decrypt}
// Expect if aes: inlining level=3 reason=intrinsic callee=*{CounterMode::implCrypt,GHASH::processBlocks}
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Library methods that compiled code replaces, against published answers and plain arithmetic. */
public class JitLibraryIntrinsics {
    static final Random random = new Random(1);
    static final HexFormat HEX = HexFormat.of();

    static BigInteger shiftAndAdd(BigInteger a, BigInteger b) {
        BigInteger sum = BigInteger.ZERO;
        for (int at = 0; at < b.bitLength(); at += 16) {
            sum = sum.add(a.multiply(BigInteger.valueOf(b.shiftRight(at).intValue() & 0xFFFF)).shiftLeft(at));
        }
        return sum;
    }

    static BigInteger number(int turn) {
        int bits = 1 + random.nextInt(turn % 100 == 0 ? 12_000 : 300);
        return turn % 7 == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE) : new BigInteger(bits, random);
    }

    static void bigNumbers(int turn) {
        BigInteger a = number(turn), b = number(turn + 7), modulus = number(turn + 14).setBit(0).setBit(1);
        Check.same(shiftAndAdd(a, b), a.multiply(b));
        Check.same(shiftAndAdd(b, b), b.pow(2));
        Check.same(b.pow(11).mod(modulus), b.modPow(BigInteger.valueOf(11), modulus));
    }

    static void checksums(int turn) {
        byte[] data = new byte[turn % 200 == 0 ? 40_000 : 3 + random.nextInt(200)];
        if (turn % 400 == 0) Arrays.fill(data, (byte) -1); else random.nextBytes(data);
        for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            for (byte value : data) checksum.update(value);
            long expected = checksum.getValue();
            checksum.reset();
            checksum.update(data, 0, 3);
            checksum.update(data, 3, data.length - 3);
            Check.equal(expected, checksum.getValue());
            checksum.reset();
            ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
            checksum.update(direct.position(0).limit(3));
            checksum.update(direct.limit(data.length));
            Check.equal(expected, checksum.getValue());
        }
    }

    // Each hash goes into the data of later ones. The answers come from Python's hashlib.
    static String chainOfHashes(String algorithm) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        byte[] data = new byte[314], hash = null;
        for (int turn = 0; turn < 2000; turn++) {
            digest.update(data, turn % 7, turn % 290);
            hash = digest.digest();
            System.arraycopy(hash, 0, data, turn % 250, hash.length);
        }
        return HEX.formatHex(hash);
    }

    static void digests() throws Exception {
        Check.same("84bac8c4a006e54d53a2179574c81c89", chainOfHashes("MD5"));
        Check.same("bd637d39c1043c4b53b82dd16b1465a638182f77", chainOfHashes("SHA-1"));
        Check.same("f37fb5da74a8f2ce15e7f93ba82af77501025c84a7bcf8605c82283c", chainOfHashes("SHA-224"));
        Check.same("30463cb8d74f40fb7243fc2aac50f4772fd5080d1119f7377a65950d68268a21", chainOfHashes("SHA-256"));
        Check.same("562a4d5b062545df8b0847fc0c5d6b36048da50649de64a77c85beb3280909fc"
                + "39a1dd009d2704de96cda63323050afa44a14859e13b6f05a39394b66388fcd1", chainOfHashes("SHA-512"));
    }

    static String sixBitsAtATime(byte[] data, String alphabet) {
        var text = new StringBuilder();
        BigInteger bits = new BigInteger(1, data).shiftLeft(6);
        for (int shift = data.length * 8; shift > 0; shift -= 6) text.append(alphabet.charAt(bits.shiftRight(shift).intValue() & 63));
        return text.toString();
    }

    static void base64(int turn) {
        boolean isUrl = turn % 2 == 0;
        String alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + (isUrl ? "-_" : "+/");
        Base64.Encoder encoder = (isUrl ? Base64.getUrlEncoder() : Base64.getEncoder()).withoutPadding();
        Base64.Decoder decoder = isUrl ? Base64.getUrlDecoder() : Base64.getDecoder();
        byte[] data = new byte[1 + random.nextInt(150)];
        random.nextBytes(data);
        byte[] text = encoder.encode(data);
        Check.same(sixBitsAtATime(data, alphabet), new String(text));
        Check.same(ByteBuffer.wrap(data), ByteBuffer.wrap(Base64.getMimeDecoder().decode(Base64.getMimeEncoder().encode(data))));

        byte[] inPlace = text.clone(), expected = text.clone();
        System.arraycopy(data, 0, expected, 0, data.length);
        Check.equal(data.length, decoder.decode(inPlace, inPlace));
        Check.same(HEX.formatHex(expected), HEX.formatHex(inPlace));

        byte stranger = (byte) (turn / 2);
        if (stranger == '=' || alphabet.indexOf(stranger) >= 0) return;
        text[random.nextInt(text.length)] = stranger;
        try {
            decoder.decode(text);
            throw new AssertionError("accepted " + stranger);
        } catch (IllegalArgumentException refusal) {
            Check.same("Illegal base64 character " + Integer.toString(stranger, 16), refusal.getMessage());
        }
    }

    // Each read follows a copy that has changed what was read or written just before it.
    static void bulkCopies(int turn, ByteBuffer direct) {
        int length = 1 + turn % 100, last = length - 1;
        byte[] bytes = new byte[length + 1];
        bytes[last] = (byte) turn;
        direct.put(last, (byte) ~turn).put(0, bytes, 0, length);
        Check.equal((byte) turn, direct.get(last));
        direct.put(3, direct, 0, length).put(3 + length, (byte) 1);
        bytes[last] = (byte) ~turn;
        direct.get(3, bytes, 0, length);
        Check.equal((byte) turn, bytes[last]);
        Check.equal(0, bytes[length]);

        int[] ints = new int[length];
        ints[last] = turn;
        direct.asIntBuffer().put(ints);
        direct.putInt(4 * last, direct.getInt(4 * last) + 1).asIntBuffer().get(ints);
        Check.equal(turn + 1, ints[last]);
    }

    static void longComparisons(int turn) {
        byte[] a = new byte[200 + turn % 7], b = a.clone();
        Check.equal(-1, Arrays.mismatch(a, b));
        b[turn % 200] = 5;
        Check.equal(turn % 200, Arrays.mismatch(a, b));
        Check.equal(-5, new String(a).compareTo(new String(b)));
    }

    static byte[] xor(byte[] a, byte[] b, int from) {
        for (int i = 0; i < a.length; i++) a[i] ^= b[from + i];
        return a;
    }

    static void ciphers(int turn, Cipher plain, Cipher chained, Cipher counted, Cipher galois) throws Exception {
        plain.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(HEX.parseHex("000102030405060708090a0b0c0d0e0f"), "AES"));
        Check.same("69c4e0d86a7b0430d8cdb78070b4c55a", // FIPS 197, appendix C.1.
                HEX.formatHex(plain.doFinal(HEX.parseHex("00112233445566778899aabbccddeeff"))));

        byte[] keyBytes = new byte[16 + 8 * (turn % 3)], start = new byte[16], text = new byte[160];
        for (byte[] bytes : new byte[][] {keyBytes, start, text}) random.nextBytes(bytes);
        Arrays.fill(start, 7, 16, (byte) -1); // The counter carries into its upper half.
        var key = new SecretKeySpec(keyBytes, "AES");
        plain.init(Cipher.ENCRYPT_MODE, key);
        chained.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(start));
        counted.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(start));
        byte[] byChain = chained.doFinal(text), byCounter = new byte[text.length], previous = start;
        int split = 1 + turn % 40;
        counted.update(text, 0, split, byCounter, 0);
        counted.doFinal(text, split, text.length - split, byCounter, split);
        byte[] counter = start.clone();
        for (int at = 0; at < text.length; at += 16) {
            previous = plain.doFinal(xor(previous.clone(), text, at));
            Check.same(HEX.formatHex(previous), HEX.formatHex(byChain, at, at + 16));
            Check.same(HEX.formatHex(xor(plain.doFinal(counter), text, at)), HEX.formatHex(byCounter, at, at + 16));
            for (int i = 15; ++counter[i] == 0; ) i--;
        }
        chained.init(Cipher.DECRYPT_MODE, key, new IvParameterSpec(start));
        Check.same(HEX.formatHex(text), HEX.formatHex(chained.doFinal(byChain)));
        plain.init(Cipher.DECRYPT_MODE, key);
        Check.same(HEX.formatHex(text, 0, 16), HEX.formatHex(xor(plain.doFinal(byChain, 0, 16), start, 0)));

        // Test case 2 of the GCM specification. Decryption fails unless the hash is right.
        galois.init(Cipher.DECRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new GCMParameterSpec(128, new byte[12]));
        byte[] sealed = HEX.parseHex("0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf");
        Check.same("00".repeat(16), HEX.formatHex(galois.doFinal(sealed)));
    }

    public static void main(String[] args) throws Exception {
        digests();
        ByteBuffer direct = ByteBuffer.allocateDirect(400).order(ByteOrder.nativeOrder());
        for (int turn = 0; turn < 2048; turn++) {
            base64(turn);
            bulkCopies(turn, direct);
            longComparisons(turn);
        }
        Cipher[] aes = new Cipher[4];
        String[] modes = {"ECB", "CBC", "CTR", "GCM"};
        for (int i = 0; i < aes.length; i++) aes[i] = Cipher.getInstance("AES/" + modes[i] + "/NoPadding");
        Cipher des = Cipher.getInstance("DES/CBC/NoPadding");
        for (int turn = 0; turn < 420; turn++) {
            bigNumbers(turn);
            checksums(turn);
            ciphers(turn, aes[0], aes[1], aes[2], aes[3]);
            des.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[8], "DES"), new IvParameterSpec(new byte[8]));
            Check.same("8ca64de9c1b123a7", HEX.formatHex(des.doFinal(new byte[8])));
        }
    }
}
