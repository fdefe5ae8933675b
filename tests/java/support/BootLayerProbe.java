import java.lang.module.ModuleDescriptor;
import java.nio.file.spi.FileSystemProvider;
import java.util.*;
import java.util.stream.Stream;

/** Prints all that a program can learn about the boot layer and the built-in loaders, in a fixed order. */
public class BootLayerProbe {
    public static void main(String[] args) throws Exception {
        ModuleLayer layer = ModuleLayer.boot();
        Set<String> lines = new TreeSet<>();
        for (Module module : layer.modules()) describe(module, lines);
        lines.forEach(System.out::println);

        ClassLoader loader = ClassLoader.getSystemClassLoader();
        System.out.println(loader.getName() + " " + (loader.getParent() == ClassLoader.getPlatformClassLoader()) + " "
                + loader.isRegisteredAsParallelCapable() + " " + (layer.parents().get(0) == ModuleLayer.empty()));
        System.out.println(Object.class.getModule().getName() == "java.base");
        System.out.println(sorted(System.getProperties().keySet().stream().filter(key -> key.toString().contains("module"))));
        System.out.println(sorted(FileSystemProvider.installedProviders().stream().map(FileSystemProvider::getScheme)));
        System.out.println(sorted(ServiceLoader.load(java.util.spi.ToolProvider.class).stream().map(it -> it.type())));
        System.out.println(java.sql.Date.class.getClassLoader().getName() + " " + java.sql.Date.class.getResource("Date.class"));
        try {
            System.out.println(String.class.getDeclaredField("value").trySetAccessible());
            System.out.println(java.lang.invoke.MethodHandles.lookup().findClass("sun.nio.ch.Net"));
        } catch (IllegalAccessException e) {
            System.out.println("not exported");
        }
    }

    private static void describe(Module module, Set<String> lines) {
        ModuleDescriptor descriptor = module.getDescriptor();
        ClassLoader loader = module.getClassLoader();
        List<Module> others = new ArrayList<>(module.getLayer().modules());
        others.add(BootLayerProbe.class.getModule());
        lines.add(descriptor.toNameAndVersion() + " in " + (loader != null ? loader.getName() : "boot") + " reads "
                + sorted(others.stream().filter(module::canRead).map(Module::getName))
                + sorted(descriptor.requires().stream().map(it -> it.name() + sorted(it.modifiers().stream())))
                + sorted(descriptor.provides().stream()) + sorted(descriptor.uses().stream())
                + module.getLayer().configuration().findModule(module.getName()).orElseThrow().reference().location());
        for (String name : module.getPackages()) {
            lines.add(module.getName() + "/" + name + (module.isExported(name) ? " to all"
                    : sorted(others.stream().filter(other -> module.isExported(name, other)).map(Module::getName)))
                    + " " + module.isOpen(name, BootLayerProbe.class.getModule()));
        }
    }

    private static String sorted(Stream<?> items) {
        return items.map(String::valueOf).sorted().toList().toString();
    }
}
