/** What differs between the releases of the JDK that the tests run on. They are compiled once, for JDK 17. */
public final class Release {
    public static final int NUMBER = Runtime.version().feature();
    public static final int CLASS_FILE_VERSION = 44 + NUMBER;
    public static final int JNI_VERSION = (NUMBER >= 24 ? 24 : NUMBER >= 21 ? 21 : 10) << 16;
    /** Whether Thread.suspend, resume and stop work. */
    public static final boolean CAN_SUSPEND = NUMBER < 20;
    /** Whether reflection can generate subclasses of MagicAccessorImpl. */
    public static final boolean HAS_MAGIC_ACCESSORS = NUMBER < 24;
    public static final boolean HAS_SECURITY_MANAGER = NUMBER < 24;

    private Release() {}
}
