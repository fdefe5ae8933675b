#include "jit/aot/boot_layer.h"

#include <algorithm>

#include "runtime/base/problem.h"
#include "runtime/link/boot_image.h"
#include "runtime/link/errors.h"
#include "runtime/link/initialization.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/modules.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit::aot {
namespace {

constexpr std::string_view kLoadersHolder = "jdk/internal/loader/ArchivedClassLoaders";
constexpr std::string_view kLoadersField = "archivedClassLoaders";

Object* staticField(Class* klass, std::string_view name) {
  return heap::load(klass->mirror().get(), requiredOffset(klass, name));
}

// The JDK gives a restored loader these anew.
bool isResetInLoaders(const Field& field) {
  return (field.name == "ucp" || field.name == "classLoaderValueMap") && field.holder->isSubtypeOf(classes.ClassLoader);
}

bool needsLoaders(const Class& klass) {
  return klass.name.starts_with("jdk/internal/loader/") || std::ranges::any_of(klass.fields, [](const Field& field) {
           return field.isStatic() && field.descriptor == "Ljava/lang/ClassLoader;";
         });
}

Checked<> saveModules(SavedBootLayer& saved, GraphWriter& writer) {
  auto [named, packages] = modules::allNamed();
  std::unordered_map<const Module*, Index> indices;
  for (Module* module : named) indices.emplace(module, indices.size());
  auto grant = [&](const Module* from, const std::unordered_set<const Module*>& targets, SavedGraph::Text package) {
    for (const Module* target : targets) saved.grants.push_back({indices.at(from), indices.at(target), package});
  };

  std::ranges::stable_sort(packages, {}, [&](const Package* package) { return indices.at(package->module); });
  auto next = packages.begin();
  for (Module* module : named) {
    uint32_t count = 0;
    for (; next != packages.end() && (*next)->module == module; ++next, count++) {
      const Package& package = **next;
      saved.packages.push_back({saved.graph.addText(package.name), package.exportedToAll, package.exportedToUnnamed});
      grant(module, package.exportedTo, saved.packages.back().name);
    }
    saved.modules.push_back({.object = MOKA_TRY(writer.add(*module->objectSlot)),
                             .name = saved.graph.addText(module->name),
                             .version = saved.graph.addText(module->version),
                             .location = saved.graph.addText(module->location),
                             .loader = MOKA_TRY(writer.add(module->loader->object().get())),
                             .packageCount = count,
                             .isOpen = module->isOpen,
                             .readsAllUnnamed = module->readsAllUnnamed});
    grant(module, module->reads, {});
  }
  return {};
}

Checked<> defineModules(const SavedBootLayer& saved, const RestoredGraph& graph) {
  auto text = [&](SavedGraph::Text part) { return saved.graph.textOf(part); };
  std::vector<Module*> defined;
  std::span<const SavedBootLayer::Package> packages = saved.packages;
  for (const SavedBootLayer::Module& module : saved.modules) {
    std::span own = std::exchange(packages, packages.subspan(module.packageCount)).first(module.packageCount);
    std::vector<std::string> names;
    for (SavedBootLayer::Package package : own) names.emplace_back(text(package.name));
    Module description;
    description.name = text(module.name);
    description.version = text(module.version);
    description.location = text(module.location);
    description.loader = &Loader::of(module.loader != kNone ? graph.at(module.loader) : nullptr);
    description.isOpen = module.isOpen != 0;
    MOKA_TRY(modules::define(graph.at(module.object), std::move(description), names));

    Module& made = *defined.emplace_back(modules::of(graph.at(module.object)));
    if (module.readsAllUnnamed != 0) modules::addRead(made, nullptr);
    for (SavedBootLayer::Package package : own) {
      if (package.exportedToAll != 0) modules::exportToAll(made, text(package.name));
      if (package.exportedToUnnamed != 0) modules::addExport(made, text(package.name), nullptr);
    }
  }
  for (SavedBootLayer::Grant grant : saved.grants) {
    if (grant.package.length == 0) {
      modules::addRead(*defined[grant.from], defined[grant.to]);
    } else {
      modules::addExport(*defined[grant.from], text(grant.package), defined[grant.to]);
    }
  }
  return {};
}

}  // namespace

Checked<SavedBootLayer> saveBootLayer(Thread& self) {
  NoSafepointScope still;
  SavedBootLayer saved;
  GraphWriter writer(still, saved.graph, {.isLeftNull = isResetInLoaders, .needsGraph = needsLoaders});
  saved.loaders = MOKA_TRY(writer.add(staticField(Loader::boot().findLoaded(kLoadersHolder), kLoadersField)));
  saved.layer = MOKA_TRY(writer.add(staticField(classes.System, "bootLayer")));
  saved.hashCount = self.hashCount;
  MOKA_TRY(saveModules(saved, writer));
  for (Class* klass : ClassGroup::allClasses(still)) {
    if (boot_image::contains("java.base", klass->name)) MOKA_TRY(writer.addClass(klass));
  }
  return saved;
}

Checked<RestoredGraph> prepareBootLayer(Thread& self, const SavedBootLayer& saved) {
  RestoredGraph graph = MOKA_TRY(restore(self, saved.graph));
  if (graph.at(saved.loaders)->klass()->isInitialized()) return Problem{"the JDK has made its class loaders already"};
  return graph;
}

// The initialisers of the loaders' classes read the archive, so it is in place before they run.
Result<void> installBootLayer(Thread& self, const SavedBootLayer& saved, const RestoredGraph& graph) {
  self.hashCount = std::max(self.hashCount, saved.hashCount);
  if (Checked<> defined = defineModules(saved, graph); !defined)
    return raiseMessage(self, Error::Internal, defined.error().message);
  Class* holder = graph.at(saved.loaders)->klass();
  heap::store(holder->mirror().get(), requiredOffset(holder, kLoadersField), graph.at(saved.loaders));
  MOKA_TRY(graph.initializeClasses(self));
  Class* layerHolder = MOKA_TRY(loadClass(self, Loader::boot(), "jdk/internal/module/ArchivedBootLayer"));
  MOKA_TRY(
      callStatic(self, layerHolder, "archive", "(Ljava/lang/ModuleLayer;)V", {self.handle(graph.at(saved.layer))}));
  return {};
}

}  // namespace moka::jit::aot
