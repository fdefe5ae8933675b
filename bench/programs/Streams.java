// Byte and character streams, deflation and Java serialisation, all in memory.
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

public class Streams implements Callable<Long> {
    static class Order implements Serializable {
        int id;
        double price;
        String item;
        LocalDate day;
    }

    @Override
    public Long call() throws Exception {
        var orders = new ArrayList<Order>();
        var text = new ByteArrayOutputStream();
        try (var out = new PrintStream(new GZIPOutputStream(text), false, StandardCharsets.UTF_8)) {
            for (int i = 0; i < 4000; i++) {
                Order order = new Order();
                order.id = i;
                order.price = i / 7.0;
                order.item = "item" + i % 100;
                order.day = LocalDate.ofEpochDay(i);
                orders.add(order);
                out.println(order.id + "\t" + order.price + "\t" + order.item + "\t" + order.day);
            }
        }
        long sum = 0;
        var packed = new GZIPInputStream(new ByteArrayInputStream(text.toByteArray()));
        try (var in = new BufferedReader(new InputStreamReader(packed, StandardCharsets.UTF_8))) {
            for (String line; (line = in.readLine()) != null; ) sum += (long) Double.parseDouble(line.split("\t")[1]);
        }
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(orders);
        }
        return sum + ((ArrayList<?>) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).size();
    }
}
