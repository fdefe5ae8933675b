import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules of one language. grammar/java.txt explains their form. */
final class Grammar {
    private static final Pattern USE = Pattern.compile("<([a-z]\\w*|[A-Z])([*?]|:\\w+)?>"); // Not List<Node>.

    static final Grammar JAVA = new Grammar("java", "arithmetic", "control", "loops", "objects", "library",
            "memory", "races");
    static final Grammar BYTECODE = new Grammar("bytecode");

    /** One mention of a rule within a choice, with the literal text before it and its suffix, such as "*". */
    record Use(String textBefore, String rule, String suffix) {}

    /** One way to expand a rule. Only programs with one of its themes may pick it, or all if it has none. */
    record Choice(List<String> themes, int weight, List<Use> uses, String textAfter) {
        boolean names(String rule) {
            for (Use use : uses) {
                if (use.rule.equals(rule)) return true;
            }
            return false;
        }
    }

    private final Map<String, List<Choice>> rules = new HashMap<>();
    private final Map<String, Set<String>> reach = new HashMap<>();

    private Grammar(String... files) {
        for (String file : files) {
            try (InputStream in = Grammar.class.getResourceAsStream("grammar/" + file + ".txt")) {
                parse(new String(in.readAllBytes(), StandardCharsets.UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        for (String rule : rules.keySet()) reach.put(rule, addReach(rule, new HashSet<>()));
    }

    List<Choice> choices(String rule) {
        if (!rules.containsKey(rule)) throw new IllegalStateException("the grammar has no rule " + rule);
        return rules.get(rule);
    }

    /** Whether the choice uses a rule that can contain itself. */
    boolean recurs(Choice choice) {
        for (Use use : choice.uses) {
            if (reach.getOrDefault(use.rule, Set.of()).contains(use.rule)) return true;
        }
        return false;
    }

    /** Adds to {@code found} every rule that an expansion of this one can use, directly or not. */
    private Set<String> addReach(String rule, Set<String> found) {
        for (Choice choice : rules.getOrDefault(rule, List.of())) {
            for (Use use : choice.uses) {
                if (found.add(use.rule)) addReach(use.rule, found);
            }
        }
        return found;
    }

    private void parse(String text) {
        List<Choice> rule = null;
        List<String> themes = List.of();
        for (String line : text.replaceAll("\n {4,}", " ").lines().toList()) {
            if (line.isBlank() || line.startsWith("#")) continue;
            String[] words = line.strip().split(" ", 2);
            if (!line.startsWith(" ")) {
                rule = rules.computeIfAbsent(words[0].replace(":", ""), name -> new ArrayList<>());
                themes = List.of();
                if (words.length == 1) continue;
                for (String choice : words[1].split(" \\| ")) rule.add(parseChoice(themes, 1, choice));
            } else if (words[0].startsWith("[")) {
                themes = List.of(line.replaceAll("[\\[\\]]", "").strip().split(" "));
            } else {
                rule.add(parseChoice(themes, Integer.parseInt(words[0]), words[1]));
            }
        }
    }

    private static Choice parseChoice(List<String> themes, int weight, String line) {
        String text = line.replace("\\n", "\n");
        List<Use> uses = new ArrayList<>();
        int end = 0;
        for (Matcher use = USE.matcher(text); use.find(); end = use.end()) {
            uses.add(new Use(text.substring(end, use.start()), use.group(1), use.group(2) == null ? "" : use.group(2)));
        }
        return new Choice(themes, weight, uses, text.substring(end));
    }
}
