// Reflective calls and fields, proxies, method handles, thread locals and class queries.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.concurrent.Callable;
import java.util.function.IntUnaryOperator;

public class Reflection implements Callable<Long> {
    public static class Bean implements Cloneable {
        public int count;
        public int add(int amount) { return count += amount; }
        @Override public Bean clone() throws CloneNotSupportedException { return (Bean) super.clone(); }
    }

    private final ThreadLocal<Bean> local = ThreadLocal.withInitial(Bean::new);
    private final Class<?>[] types = {Bean.class, String.class, int[].class, Runnable.class};

    @Override
    public Long call() throws Exception {
        Method add = Bean.class.getMethod("add", int.class);
        Field count = Bean.class.getField("count");
        MethodHandle handle = MethodHandles.lookup().unreflect(add);
        var proxy = (IntUnaryOperator) Proxy.newProxyInstance(getClass().getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> (Integer) arguments[0] + 1);
        long sum = 0;
        local.get().count = 0;
        for (int i = 0; i < 100_000; i++) {
            Bean bean = Bean.class.getConstructor().newInstance();
            sum += (Integer) add.invoke(bean, i) + count.getInt(bean.clone()) + proxy.applyAsInt(i) + local.get().add(1);
            try {
                sum += (int) handle.invokeExact(bean, 3);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
            Class<?> type = types[i & 3];
            sum += (type.getSuperclass() == null ? 1 : 0) + (Modifier.isFinal(type.getModifiers()) ? 2 : 0);
            sum += Array.getLength(Array.newInstance(type, 2));
        }
        return sum;
    }
}
