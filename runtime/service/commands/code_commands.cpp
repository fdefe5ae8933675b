// The diagnostic commands that list classes, their loaders and compiled code.
#include <algorithm>

#include "runtime/code/code_cache.h"
#include "runtime/code/compiled_method.h"
#include "runtime/library/support.h"
#include "runtime/service/commands/command.h"

namespace moka::commands {
namespace {

// Prints classes as a tree, each with its loader's address, or "null" for the boot loader.
class HierarchyPrinter {
 public:
  HierarchyPrinter(Invocation& call, const NoSafepointScope& still) : call_(call), named_(call.text("classname")) {
    for (Class* klass : ClassGroup::allClasses(still)) {
      if (klass->isArray() || klass->isPrimitive()) continue;
      subclasses_[klass->super].push_back(klass);
      if (klass->externalName() != named_) continue;
      for (Class* above = klass; above != nullptr; above = above->super) onPathToNamed_.insert(above);
    }
  }

  Checked<> print() {
    if (!named_.empty() && onPathToNamed_.empty()) return problem("No class named {} is loaded", named_);
    std::vector<Pending> pending{{classes.Object, named_.empty()}};
    while (!pending.empty()) {
      auto [klass, withAllSubclasses] = pending.back();
      pending.pop_back();
      printClass(*klass);
      withAllSubclasses |= call_.isOn("-s") && klass->externalName() == named_;
      for (Class* subclass : subclasses_[klass]) {
        if (withAllSubclasses || onPathToNamed_.contains(subclass)) pending.push_back({subclass, withAllSubclasses});
      }
    }
    return {};
  }

 private:
  struct Pending {
    Class* klass;
    bool withAllSubclasses;
  };

  static std::string nameAndLoader(const Class& klass) {
    if (klass.loader->isBoot()) return klass.externalName() + "/null";
    return fmt::format("{}/{:#018x}", klass.externalName(), reinterpret_cast<uintptr_t>(klass.loader));
  }

  void printClass(const Class& klass) {
    std::string indent;
    for (const Class* above = klass.super; above != nullptr; above = above->super) indent += "|  ";
    std::string branch = indent.empty() ? "" : indent.substr(0, indent.size() - 2) + "--";
    call_.print("{}{}{}\n", branch, nameAndLoader(klass), klass.isInterface() ? " (intf)" : "");
    if (!call_.isOn("-i")) return;
    for (Class* supertype : klass.hashedSupertypes) {
      if (!supertype->isInterface() || supertype == &klass) continue;
      bool isDeclared = std::ranges::count(klass.interfaces, supertype) != 0;
      call_.print("{}implements {} ({} intf)\n", indent, nameAndLoader(*supertype),
                  isDeclared ? "declared" : "inherited");
    }
  }

  Invocation& call_;
  std::string named_;
  std::unordered_map<Class*, std::vector<Class*>> subclasses_;
  std::unordered_set<Class*> onPathToNamed_;
};

Checked<> printHierarchy(Invocation& call) {
  NoSafepointScope still;
  return HierarchyPrinter(call, still).print();
}

Checked<> printLoaders(Invocation& call) {
  NoSafepointScope still;
  std::map<Loader*, size_t> counts;
  for (Class* klass : ClassGroup::allClasses(still)) {
    if (!klass->isPrimitive()) counts[klass->loader]++;
  }
  call.print("{:<18} {:>8}  {}\n", "ClassLoader", "Classes", "Type");
  size_t total = 0;
  for (auto [loader, count] : counts) {
    call.print("{:#018x} {:8}  {}\n", reinterpret_cast<uintptr_t>(loader->object().get()), count,
               loader->isBoot() ? "<boot class loader>" : loader->object()->klass()->externalName());
    total += count;
  }
  call.print("Total = {:<10} {:8}\n", counts.size(), total);
  return {};
}

Checked<> printCodeCache(Invocation& call) {
  size_t used = code_cache::usedBytes();
  call.print("CodeCache: size={}Kb used={}Kb free={}Kb\n", code_cache::capacity() >> 10, used >> 10,
             (code_cache::capacity() - used) >> 10);
  StopTheWorld world(call.self);
  call.print(" nmethods={}\n compilation: {}\n", installedCode(world).size(),
             flags::mode == flags::Mode::Interpreted ? "disabled (interpreter mode)" : "enabled");
  return {};
}

Checked<> printCompiledMethods(Invocation& call) {
  constexpr int kInUse = 0, kNotEntrant = 2;  // HotSpot's numbers for these states.
  StopTheWorld world(call.self);
  std::vector<CompiledMethod*> codes(installedCode(world).begin(), installedCode(world).end());
  std::ranges::sort(codes, {}, &CompiledMethod::id);
  for (CompiledMethod* code : codes) {
    const Method& method = *code->method;
    bool isInUse = !code->isInvalid && (code->isOsr() || method.compiled == code);
    auto start = reinterpret_cast<uintptr_t>(code->image.start);
    call.print("{} {} {} {}.{}{} [{:#018x}, {:#018x} - {:#018x}]\n", code->id, code->level,
               isInUse ? kInUse : kNotEntrant, method.holder->externalName(), method.name, method.descriptor, start,
               start + code->image.entryOffset, start + code->image.size);
  }
  return {};
}

const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
  table.add({.name = "VM.class_hierarchy",
             .description = "Print the loaded classes as a tree, each with its loader.",
             .run = printHierarchy,
             .parameters = {optionalArgument("classname", Type::String, "Print only this class and its superclasses"),
                            option("-i", Type::Boolean, "Print the interfaces too", "false"),
                            option("-s", Type::Boolean, "Print the named class's subclasses too", "false")},
             .impact = "Medium: it reads every class."});
  table.add({.name = "VM.classloader_stats", .description = "Count each loader's classes.", .run = printLoaders});
  table.add({.name = "Compiler.codecache",
             .description = "Print the size and use of the code cache.",
             .run = printCodeCache});
  table.add({.name = "Compiler.codelist",
             .description = "List the compiled methods, each with its id, level, state and addresses.",
             .run = printCompiledMethods,
             .impact = "Medium: it stops all threads."});
});

}  // namespace
}  // namespace moka::commands
