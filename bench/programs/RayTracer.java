// A ray tracer on immutable vectors, with four kinds of shape behind one interface.
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

public class RayTracer implements Callable<Long> {
    record Vector(double x, double y, double z) {
        Vector plus(Vector v) { return new Vector(x + v.x, y + v.y, z + v.z); }
        Vector minus(Vector v) { return plus(v.times(-1)); }
        Vector times(double k) { return new Vector(x * k, y * k, z * k); }
        double dot(Vector v) { return x * v.x + y * v.y + z * v.z; }
        Vector unit() { return times(1 / Math.sqrt(dot(this))); }
    }
    record Ray(Vector origin, Vector direction) {
        Vector at(double distance) { return origin.plus(direction.times(distance)); }
    }
    record Hit(double distance, Vector normal) {}
    interface Shape { Hit hit(Ray ray); }

    record Sphere(Vector centre, double radius) implements Shape {
        public Hit hit(Ray ray) {
            Vector offset = ray.origin.minus(centre);
            double b = offset.dot(ray.direction), discriminant = b * b - offset.dot(offset) + radius * radius;
            if (discriminant < 0) return null;
            double distance = -b - Math.sqrt(discriminant);
            return distance < 1e-6 ? null : new Hit(distance, ray.at(distance).minus(centre).unit());
        }
    }
    record Plane(Vector normal, double height) implements Shape {
        public Hit hit(Ray ray) {
            double distance = (height - ray.origin.dot(normal)) / ray.direction.dot(normal);
            return distance > 1e-6 ? new Hit(distance, normal) : null;
        }
    }
    record Moved(Shape shape, Vector by) implements Shape {
        public Hit hit(Ray ray) { return shape.hit(new Ray(ray.origin.minus(by), ray.direction)); }
    }
    record Group(List<Shape> shapes) implements Shape {
        public Hit hit(Ray ray) {
            Hit nearest = null;
            for (Shape shape : shapes) {
                Hit hit = shape.hit(ray);
                if (hit != null && (nearest == null || hit.distance < nearest.distance)) nearest = hit;
            }
            return nearest;
        }
    }

    private final Group scene = new Group(new ArrayList<>());

    public RayTracer() {
        scene.shapes.add(new Plane(new Vector(0, 1, 0), -1));
        for (int i = 0; i < 8; i++) {
            Shape ball = new Sphere(new Vector(i - 3.5, i % 3 - 0.5, 5 + i % 2), 0.6);
            scene.shapes.add(i % 2 == 0 ? ball : new Moved(new Group(new ArrayList<>(List.of(ball))), new Vector(0, 0.3, 0)));
        }
    }

    private double shade(Ray ray, int bounces) {
        Hit hit = scene.hit(ray);
        if (hit == null) return 0.5 + ray.direction.y;
        double light = Math.max(0, hit.normal.dot(new Vector(1, 2, -1).unit()));
        if (bounces == 0) return light;
        Vector mirrored = ray.direction.minus(hit.normal.times(2 * ray.direction.dot(hit.normal)));
        return 0.6 * light + 0.4 * shade(new Ray(ray.at(hit.distance), mirrored), bounces - 1);
    }

    @Override
    public Long call() {
        long sum = 0;
        for (int y = -120; y < 120; y++) {
            for (int x = -160; x < 160; x++) {
                sum += (long) (255 * shade(new Ray(new Vector(0, 0, 0), new Vector(x, y + 0.5, 200).unit()), 3));
            }
        }
        return sum;
    }
}
