package shop;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Adds up a bill by way of all that makes the VM keep something: lambdas, reflection, a proxy, threads and locks. */
public class Till extends HttpServlet {
    public interface Tax {
        long add(long net);
    }

    private static final Tax FLAT = net -> net + net / 5;
    private static final Tax AUDITED = (Tax) Proxy.newProxyInstance(Till.class.getClassLoader(),
            new Class<?>[] {Tax.class}, (proxy, method, arguments) -> method.invoke(FLAT, arguments));

    // Static, so that classes which an earlier deployment had used would give a wrong bill.
    private static int fee;
    private static String name;

    @Override
    public void init() {
        fee += Integer.parseInt(getInitParameter("generation"));
        name = ("till-" + fee).intern();
    }

    public static synchronized long sum(List<Item> items) {
        return items.stream().filter(item -> item.price() != 0).mapToLong(Item::price).sum();
    }

    private static long addFee(long amount) {
        return amount + fee;
    }

    private static String bill(int first, int count) throws Exception {
        List<Item> items = new ArrayList<>();
        int refused = 0;
        for (int code = first; code < first + count; code++) {
            try {
                items.add(Item.of(code));
            } catch (Item.Refused e) {
                refused++;
            }
        }
        long gross = AUDITED.add((Long) Till.class.getMethod("sum", List.class).invoke(null, items));
        MethodType type = MethodType.methodType(long.class, long.class);
        try {
            long due = (long) MethodHandles.lookup().findStatic(Till.class, "addFee", type).invokeExact(gross);
            return name + ": " + due + " \u20ac, " + refused + " refused";
        } catch (Throwable e) {
            throw new ServletException(e);
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException, ServletException {
        int first = Integer.parseInt(request.getParameter("first"));
        int count = Integer.parseInt(request.getParameter("count"));
        FutureTask<String> bill = new FutureTask<>(() -> bill(first, count));
        response.setContentType("text/plain;charset=UTF-8");
        try {
            if (first % 8 == 0) {
                Thread clerk = new Thread(bill);
                clerk.start();
                clerk.join();
            } else {
                bill.run();
            }
            response.getWriter().print(bill.get());
        } catch (Exception e) {
            throw new ServletException(e);
        }
    }
}
