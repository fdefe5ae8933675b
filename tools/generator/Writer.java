import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes the program of one seed, by expanding the grammar's rules at random. */
final class Writer {
    private static final Pattern RULE = Pattern.compile("(?<!\\w)<(\\w+)>");
    private static final int[] THEME_WEIGHTS = {0, 0, 1, 1, 4};
    private static final int MAX_NESTING = 4;
    private static final int MAX_EXPRESSION_DEPTH = 3;
    private static final int ASSUMED_TRIPS = 4;
    private static final int MAX_COST = 400; // In statements for one turn, roughly.

    private static final String HEAD = """
            import java.util.*;
            import java.util.concurrent.atomic.*;
            import java.util.function.*;

            public class %1$s extends Support {
                public static long run() { return drive(%1$s::m%2$d); }
                public static void main(String[] args) { System.out.println(run()); }
            """;
    private static final String METHOD_HEAD = """

                static int m%d(int turn, int x, Node given, int[] input) {
                    int i0 = x, i1 = turn, i2 = 7; long l0 = x * 3L, l1 = -1; double d = turn; float f = 0.5f;
                    Node n0 = new Node(x), n1 = new Node(turn), n2 = n0, maybe = null; Node[] nodes = {n1, n1};
                    int[] a0 = {x, 1}, a1 = new int[2]; Pair pair = new Pair(1, null); Integer box = x; Object o = n1;\
            """;
    private static final String[] RESULTS = {"i0", "i1", "i2", "l0", "l1", "Double.hashCode(d)", "Float.hashCode(f)",
        "n0.i", "n1.i", "n2.i", "n0.l", "a0[0]", "a1[1]", "box", "pair.first", "nodes[1].i"};

    private final Grammar grammar;
    private final SplittableRandom random;
    private final Map<String, Integer> themeWeights = new HashMap<>();
    private final List<Integer> methodCosts = new ArrayList<>();
    private final List<String> counters = new ArrayList<>();
    private int uses, nesting, expressionDepth, cost, statementsLeft;

    private Writer(Grammar grammar, long seed) {
        this.grammar = grammar;
        random = new SplittableRandom(seed);
        for (String theme : grammar.themes) themeWeights.put(theme, THEME_WEIGHTS[random.nextInt(THEME_WEIGHTS.length)]);
        themeWeights.put(Grammar.EVERY_PROGRAM, 1);
    }

    static Program write(Grammar grammar, long seed) {
        Program program = new Program(seed);
        new Writer(grammar, seed).writeClass(program);
        return program;
    }

    private void writeClass(Program program) {
        int methods = 1 + random.nextInt(3);
        program.root.parts.add(HEAD.formatted(program.name(), methods - 1));
        for (int i = 0; i < methods; i++) writeMethod(program.root, i == methods - 1 ? 8 + random.nextInt(25) : 6);
        program.root.parts.add("}\n");
    }

    private void writeMethod(Program.Statement into, int statements) {
        into.parts.add(METHOD_HEAD.formatted(methodCosts.size()));
        cost = 0;
        for (statementsLeft = statements; statementsLeft > 0; ) addStatement(into);
        for (String value : RESULTS) {
            if (random.nextInt(3) == 0) continue;
            Program.Statement result = new Program.Statement();
            result.parts.add("x = x * 31 + (int) (" + value + ");");
            into.parts.add(result);
        }
        into.parts.add("\n        return x;\n    }\n");
        methodCosts.add(cost);
    }

    private int executions() { return (int) Math.pow(ASSUMED_TRIPS, counters.size()); }

    private void addStatement(Program.Statement into) {
        Program.Statement statement = new Program.Statement();
        into.parts.add(statement);
        statementsLeft--;
        cost += executions();
        int outerDepth = expressionDepth;
        expressionDepth = -1;
        expand("statement", statement);
        expressionDepth = outerDepth;
    }

    private void addBlock(Program.Statement into) {
        into.parts.add("{");
        nesting++;
        for (int count = 1 + random.nextInt(3); count > 0; count--) addStatement(into);
        nesting--;
        into.parts.add(" }");
    }

    private boolean fits(String text) {
        boolean hasRoom = nesting < MAX_NESTING && statementsLeft > 0;
        if (text.contains("<method>")) return !methodCosts.isEmpty() && cost + executions() * methodCosts.get(0) < MAX_COST;
        if (text.contains("<loop>") || text.contains("q#")) return hasRoom && cost + 20 * executions() < MAX_COST;
        if (text.contains("<block>")) return hasRoom;
        // A deep expression ends with choices that name only variables and constants.
        boolean recurs = RULE.matcher(text).results().map(match -> match.group(1)).anyMatch(this::isExpression);
        return expressionDepth < MAX_EXPRESSION_DEPTH || !recurs;
    }

    private boolean isExpression(String rule) {
        return List.of("int", "long", "double", "float", "test", "node", "nullable", "array", "object").contains(rule);
    }

    private String choose(String rule) {
        String chosen = null;
        int total = 0;
        for (Grammar.Choice choice : grammar.rules.get(rule)) {
            int weight = choice.weight() * themeWeights.get(choice.theme());
            if (weight > 0 && fits(choice.text()) && random.nextInt(total += weight) < weight) chosen = choice.text();
        }
        return chosen;
    }

    private void expand(String rule, Program.Statement into) {
        int use = ++uses;
        String text = choose(rule).replace("#", "_" + use).replace("@", "k" + use);
        if (text.contains("q_")) cost += 20 * executions();
        expressionDepth++;
        Matcher matcher = RULE.matcher(text);
        int end = 0;
        for (; matcher.find(); end = matcher.end()) {
            into.parts.add(text.substring(end, matcher.start()));
            switch (matcher.group(1)) {
                case "block" -> addBlock(into);
                case "loop" -> {
                    counters.add("k" + use);
                    addBlock(into);
                    counters.remove(counters.size() - 1);
                }
                case "counter" -> into.parts.add(counters.isEmpty() ? "turn" : counters.get(random.nextInt(counters.size())));
                case "method" -> {
                    int callee = random.nextInt(methodCosts.size());
                    cost += executions() * methodCosts.get(callee);
                    into.parts.add("m" + callee);
                }
                default -> expand(matcher.group(1), into);
            }
        }
        into.parts.add(text.substring(end));
        expressionDepth--;
    }
}
