import java.util.*;
import java.util.concurrent.Callable;

/** Counts the visits to each kind of page in a server's log. docs/experiments.md finds out why that is slow. */
public class Visits implements Callable<Long> {
    private final List<String> log = new ArrayList<>();

    public Visits() {
        String[] pages = {"/", "/shop/item/", "/shop/basket", "/user/", "/help/shipping", "/search"};
        for (int i = 0; i < 20_000; i++) log.add(pages[i % 6] + (i % 6 % 2 == 1 && i % 6 < 4 ? i : ""));
    }

    /** Gives the same text for pages that differ only in a number. */
    static String kindOf(String page) {
        return page.replaceAll("[0-9]+", "N");
    }

    @Override
    public Long call() {
        Map<String, Integer> visits = new HashMap<>();
        for (String page : log) visits.merge(kindOf(page), 1, Integer::sum);
        return (long) visits.size();
    }

    public static void main(String[] args) {
        Visits visits = new Visits();
        for (int day = 1; day < 300; day++) visits.call();
        System.out.println(visits.call() + " kinds of page");
    }
}
