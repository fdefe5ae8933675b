// Regular expressions, splitting, formatting, parsing, case and UTF-8, on Latin and other text.
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class TextProcessing implements Callable<Long> {
    private static final Pattern ENTRY = Pattern.compile("(\\w+)=(\\d+)(?:\\.(\\d+))?");
    private final String[] lines = new String[4000];

    public TextProcessing() {
        Random random = new Random(3);
        String[] words = {"alpha", "Beta", "gamma", "naïve", "Straße", "данные", "数据", "request", "timeout"};
        for (int i = 0; i < lines.length; i++) {
            StringBuilder line = new StringBuilder();
            for (int j = 0; j < 8; j++) line.append(words[random.nextInt(i % 3 == 0 ? 9 : 3)]).append('=').append(random.nextInt(9999)).append(',');
            lines[i] = line.toString();
        }
    }

    @Override
    public Long call() {
        long sum = 0;
        for (String line : lines) {
            for (Matcher matcher = ENTRY.matcher(line); matcher.find(); ) sum += Integer.parseInt(matcher.group(2));
            for (String part : line.split(",")) sum += part.toUpperCase(Locale.ROOT).indexOf("TA=") + part.compareTo(line);
            sum += new String(line.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(line) ? 1 : 0;
            sum += line.getBytes(StandardCharsets.ISO_8859_1).length + line.replace("alpha", "α").indexOf('据');
            sum += String.format(Locale.ROOT, "%s:%5d", line, sum & 1023).hashCode() + (line + sum + ';').length();
        }
        return sum;
    }
}
