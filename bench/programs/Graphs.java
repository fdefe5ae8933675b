// Shortest paths, breadth-first search and an LRU cache, on the library's collections.
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;

public class Graphs implements Callable<Long> {
    record Edge(int to, int weight) {}
    record Visit(int node, long distance) implements Comparable<Visit> {
        @Override public int compareTo(Visit other) { return Long.compare(distance, other.distance); }
    }

    private final List<List<Edge>> edges = new ArrayList<>();

    public Graphs() {
        Random random = new Random(6);
        for (int node = 0; node < 20_000; node++) {
            edges.add(new ArrayList<>());
            for (int i = 0; i < 5; i++) edges.get(node).add(new Edge(random.nextInt(20_000), random.nextInt(100)));
        }
    }

    @Override
    public Long call() {
        Map<Integer, Long> distances = new HashMap<>();
        TreeMap<Long, Integer> byDistance = new TreeMap<>();
        for (var queue = new PriorityQueue<>(List.of(new Visit(0, 0))); !queue.isEmpty(); ) {
            Visit visit = queue.poll();
            if (distances.putIfAbsent(visit.node, visit.distance) != null) continue;
            byDistance.merge(visit.distance, 1, Integer::sum);
            for (Edge edge : edges.get(visit.node)) queue.add(new Visit(edge.to, visit.distance + edge.weight));
        }
        Map<Edge, Integer> recent = new LinkedHashMap<>(16, 0.75f, true) {
            @Override protected boolean removeEldestEntry(Map.Entry<Edge, Integer> eldest) { return size() > 1000; }
        };
        BitSet seen = new BitSet();
        for (var queue = new ArrayDeque<>(List.of(0)); !queue.isEmpty(); ) {
            for (Edge edge : edges.get(queue.poll())) {
                recent.merge(edge, 1, Integer::sum);
                if (!seen.get(edge.to)) queue.add(edge.to);
                seen.set(edge.to);
            }
        }
        return byDistance.lastKey() + seen.cardinality() + recent.hashCode();
    }
}
