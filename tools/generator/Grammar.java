import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** The rules of grammar.txt, which explains their form. */
final class Grammar {
    static final String EVERY_PROGRAM = "";

    record Choice(String theme, int weight, String text) {}

    final Map<String, List<Choice>> rules = new HashMap<>();
    final SortedSet<String> themes = new TreeSet<>();

    Grammar() throws IOException {
        try (InputStream in = Grammar.class.getResourceAsStream("grammar.txt")) {
            parse(new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().toList());
        }
    }

    private void parse(List<String> lines) {
        List<Choice> rule = null;
        String theme = EVERY_PROGRAM;
        for (String line : lines) {
            if (line.isBlank() || line.startsWith("#")) continue;
            String[] words = line.strip().split(" ", 2);
            if (!line.startsWith(" ")) {
                rules.put(words[0].replace(":", ""), rule = new ArrayList<>());
                theme = EVERY_PROGRAM;
                if (words.length == 1) continue;
                for (String text : words[1].split(" \\| ")) rule.add(new Choice(theme, 1, text));
            } else if (words.length == 1) {
                themes.add(theme = words[0]);
            } else {
                rule.add(new Choice(theme, Integer.parseInt(words[0]), words[1]));
            }
        }
    }
}
