import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Pattern;

/** Writes the program of one seed, by expanding the grammar's rules at random. */
final class Writer {
    private static final int PERCENT_IN_BYTECODE = 20;
    private static final int THEME_WEIGHT = 3;
    private static final int MAX_NESTING = 3;
    private static final int MAX_EXPRESSION_DEPTH = 3;
    // Programs are kept small, because most of their cost is LLVM's time, which grows faster than their size.
    private static final int LEAST_STATEMENTS = 6, MOST_STATEMENTS = 24, STATEMENTS_IN_A_CALLEE = 4, MAX_CALLEES = 2;
    // A few programs are several times larger, and have as many times more themes.
    private static final int PERCENT_LARGE = 5, LARGE_SCALE = 4;
    // These bound the estimated cost of one call of a program, counted in statements executed.
    private static final int ASSUMED_TRIPS = 4, COSTLY = 20, MAX_COST = 400;
    private static final Pattern NOT_A_WORD = Pattern.compile("\\W+");

    private final Program program;
    private final Grammar grammar;
    private final SplittableRandom random;
    private final Set<String> themes = new HashSet<>();
    private final List<Program.Statement> callees = new ArrayList<>();
    private final int scale;
    private int uses;
    private Method method;

    /** The method being written. */
    private static final class Method {
        final List<String> counters = new ArrayList<>();
        int statementsLeft, nesting, expressionDepth, cost;
        boolean isCallee, isInLongLoop;

        int executions() { return (int) Math.pow(ASSUMED_TRIPS, counters.size()); }
    }

    private Writer(long seed) {
        random = new SplittableRandom(seed);
        program = new Program(seed, random.nextInt(100) < PERCENT_IN_BYTECODE);
        grammar = program.isBytecode ? Grammar.BYTECODE : Grammar.JAVA;
        method = new Method();
        scale = random.nextInt(100) < PERCENT_LARGE ? LARGE_SCALE : 1;
        for (int count = scale * random.nextInt(1, 4); count > 0; count--) themes.add(choose("theme").textAfter());
    }

    static Program write(long seed) { return new Writer(seed).writeClass(); }

    private Program writeClass() {
        int statements = scale * random.nextInt(LEAST_STATEMENTS, MOST_STATEMENTS + 1);
        Program.Statement members = writeMethod(new Method(), statements);
        for (Program.Statement callee : callees) members.parts.addAll(callee.parts);
        declare("member", members);
        expand("classHead", program.root);
        program.root.parts.addAll(members.parts);
        expand("classEnd", program.root);
        return program;
    }

    private Program.Statement writeMethod(Method written, int statements) {
        method = written;
        Program.Statement body = new Program.Statement(), whole = new Program.Statement();
        expand(method.isCallee ? "calleeHead" : "runHead", whole);
        for (method.statementsLeft = statements; method.statementsLeft > 0; ) addStatement("statement", body);
        Set<String> words = wordsOf(body);
        for (Grammar.Choice result : grammar.choices("result")) {
            // A variable is sometimes left out of the result, so that it can die early or never be allocated.
            if (words.contains(nameIn(result)) && random.nextInt(8) != 0) body.parts.add(declaration(result));
        }
        declare("local", body);
        whole.parts.addAll(body.parts);
        expand("methodEnd", whole);
        return whole;
    }

    /** Prepends the declarations from {@code rule} that the text mentions, and those that they mention in turn. */
    private void declare(String rule, Program.Statement text) {
        Set<String> words = wordsOf(text);
        List<Grammar.Choice> all = grammar.choices(rule);
        for (int i = all.size() - 1; i >= 0; i--) {
            if (!words.contains(nameIn(all.get(i)))) continue;
            Program.Statement declaration = declaration(all.get(i));
            words.addAll(wordsOf(declaration));
            text.parts.addAll(0, declaration.parts);
            text.parts.add(0, rule.equals("local") ? "\n        " : "\n    ");
        }
    }

    private static Set<String> wordsOf(Program.Statement text) {
        return new HashSet<>(List.of(NOT_A_WORD.split(text.text())));
    }

    private static String nameIn(Grammar.Choice declaration) {
        String start = declaration.uses().isEmpty() ? declaration.textAfter() : declaration.uses().get(0).textBefore();
        return start.substring(0, start.indexOf(':'));
    }

    private Program.Statement declaration(Grammar.Choice choice) {
        Program.Statement statement = new Program.Statement();
        expand(choice, statement);
        statement.parts.set(0, statement.parts.get(0).toString().substring(nameIn(choice).length() + ": ".length()));
        return statement;
    }

    private void addStatement(String rule, Program.Statement into) {
        Program.Statement statement = new Program.Statement();
        into.parts.add(statement);
        method.statementsLeft--;
        method.cost += method.executions();
        int outerDepth = method.expressionDepth;
        boolean wasInLongLoop = method.isInLongLoop;
        method.expressionDepth = -1;
        method.nesting++;
        expand(rule, statement);
        method.nesting--;
        method.expressionDepth = outerDepth;
        method.isInLongLoop = wasInLongLoop;
    }

    /** Whether the choice stays within the limits on nesting, size and cost at this point of the method. */
    private boolean fits(Grammar.Choice choice) {
        boolean hasRoom = method.nesting <= MAX_NESTING && method.statementsLeft > 0;
        boolean hasTime = !method.isInLongLoop && method.cost + COSTLY * method.executions() < scale * MAX_COST;
        for (Grammar.Use use : choice.uses()) {
            boolean fits = switch (use.rule()) {
                case "outermost" -> method.counters.isEmpty() && !method.isCallee && hasTime;
                case "callee" -> !method.isCallee && method.counters.size() < 2 && hasTime;
                case "loop" -> hasRoom && (hasTime || choice.names("outermost"));
                case "costly" -> hasTime;
                case "block" -> hasRoom;
                default -> hasRoom || !use.suffix().equals("*") && !use.suffix().equals("?");
            };
            if (!fits) return false;
        }
        return method.expressionDepth < MAX_EXPRESSION_DEPTH || !grammar.recurs(choice);
    }

    private int weightOf(Grammar.Choice choice) {
        if (choice.themes().isEmpty()) return choice.weight();
        for (String theme : choice.themes()) {
            if (themes.contains(theme)) return choice.weight() * THEME_WEIGHT;
        }
        return 0;
    }

    /** Picks one of the rule's choices that fit, at random by their weights. If none fits, takes the first. */
    private Grammar.Choice choose(String rule) {
        Grammar.Choice chosen = grammar.choices(rule).get(0);
        int total = 0;
        for (Grammar.Choice choice : grammar.choices(rule)) {
            int weight = weightOf(choice);
            if (weight > 0 && fits(choice) && random.nextInt(total += weight) < weight) chosen = choice;
        }
        return chosen;
    }

    private void expand(String rule, Program.Statement into) { expand(choose(rule), into); }

    private void expand(Grammar.Choice choice, Program.Statement into) {
        int number = ++uses;
        Map<String, Program.Statement> labelled = new HashMap<>();
        method.expressionDepth++;
        for (Grammar.Use use : choice.uses()) {
            into.parts.add(numbered(use.textBefore(), number));
            switch (use.suffix()) {
                case "" -> expandUse(use.rule(), number, into);
                case "?" -> addStatement(use.rule(), into);
                case "*" -> {
                    for (int count = 1 + random.nextInt(2); count > 0; count--) addStatement(use.rule(), into);
                }
                default -> {
                    if (labelled.putIfAbsent(use.suffix(), new Program.Statement()) == null) {
                        expandUse(use.rule(), number, labelled.get(use.suffix()));
                    }
                    into.parts.addAll(labelled.get(use.suffix()).parts);
                }
            }
        }
        into.parts.add(numbered(choice.textAfter(), number));
        method.expressionDepth--;
    }

    private static String numbered(String text, int number) {
        return text.replace("#", "_" + number).replace("@", "k" + number);
    }

    private void expandUse(String rule, int number, Program.Statement into) {
        List<String> counters = method.counters;
        switch (rule) {
            case "loop" -> {
                counters.add("k" + number);
                expand("block", into);
                counters.remove(counters.size() - 1);
            }
            case "counter" ->
                    into.parts.add(counters.isEmpty() ? "turn" : counters.get(random.nextInt(counters.size())));
            case "costly" -> {
                method.cost += COSTLY * method.executions();
                method.statementsLeft -= 2;
            }
            case "outermost" -> method.isInLongLoop = true;
            case "callee" -> into.parts.add("m" + chooseCallee());
            case "calleeName" -> into.parts.add("m" + callees.size());
            case "program" -> into.parts.add(program.name());
            case "random" -> into.parts.add(Integer.toString(random.nextInt() >>> random.nextInt(1, 32)));
            default -> expand(rule, into);
        }
    }

    /** Returns the number of a method to call, which is an existing one or is written now. */
    private int chooseCallee() {
        int index = random.nextInt(Math.min(callees.size() + 1, MAX_CALLEES));
        Method caller = method;
        caller.cost += COSTLY * caller.executions();
        if (index < callees.size()) return index;
        Method callee = new Method();
        callee.isCallee = true;
        callees.add(writeMethod(callee, STATEMENTS_IN_A_CALLEE));
        caller.statementsLeft -= STATEMENTS_IN_A_CALLEE;
        method = caller;
        return index;
    }
}
