import java.nio.file.Path;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** Prints how many events a recording has, and checks that jdk.jfr still cannot make one. */
public class ReadRecording {
    public static void main(String[] args) throws Exception {
        System.out.println(RecordingFile.readAllEvents(Path.of(args[0])).size());
        Check.that(!FlightRecorder.isAvailable(), "jdk.jfr cannot record");
        Check.thrown(IllegalStateException.class, Recording::new);
    }
}
