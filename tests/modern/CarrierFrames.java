// Flags: -XX:+ShowCarrierFrames --add-opens java.base/java.lang=ALL-UNNAMED
/** With ShowCarrierFrames, the stack trace of a virtual thread's exception goes on into its carrier. */
public class CarrierFrames {
    public static void main(String[] args) throws Exception {
        var stepper = new Virtual.Stepper();
        Throwable[] made = new Throwable[1];
        stepper.start(() -> made[0] = new Throwable());
        stepper.step();
        StackTraceElement[] trace = made[0].getStackTrace();
        Check.same("main", trace[trace.length - 1].getMethodName());
    }
}
