#include "jit/policy/saved_boot_layer.h"

#include "jit/aot/boot_layer.h"
#include "jit/aot/configuration.h"
#include "jit/aot/store.h"
#include "jit/policy/saved_code.h"
#include "runtime/base/log.h"
#include "runtime/base/problem.h"
#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/link/boot_image.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

constexpr uint64_t kKey = 0;  // The file has one entry.

// The launcher's options for modules reach the JDK as properties. These name nothing outside the JDK's image.
constexpr std::string_view kArchivedOptions[] = {"jdk.module.main",      "jdk.module.addmods.",
                                                 "jdk.module.addreads.", "jdk.module.addexports.",
                                                 "jdk.module.addopens.", "jdk.module.enable.native.access."};

// Returns the options that the layer depends on, as one text. Fails if one rules the archive out.
Checked<std::string> moduleOptions() {
  const library::Settings& settings = library::settings();
  std::string options;
  for (const auto& [name, value] : settings.properties) {
    if (name == "sun.java.launcher.mode") options += name;  // The steps in applyOptions() read and remove it.
    if (!name.starts_with("jdk.module.") && (name != "jdk.boot.class.path.append" || value.empty())) continue;
    if (std::ranges::none_of(kArchivedOptions, [&name = name](auto prefix) { return name.starts_with(prefix); }))
      return problem("{} is set", name);
    options += name + '=' + value + '\0';
  }
  // JDK 17 asserts that an archived layer comes with no such option.
  if (!options.empty() && (settings.systemAssertions || !settings.assertionSwitches.empty()))
    return Problem{"there are options for both modules and assertions"};
  return options;
}

// The image's size only keeps the files of different images apart. The archive itself says which image it fits.
aot::Digest configurationFor(std::string_view options) {
  std::error_code hasBeenOpened;
  aot::Digester digester;
  digester.add(aot::objectFormatDigest());
  digester.add(std::filesystem::file_size(boot_image::javaHome() + "/lib/modules", hasBeenOpened));
  digester.addText(options);
  return digester.digest();
}

// With an archived layer the JDK skips these last steps. They change more than the layer: they take their options out
// of the properties, print warnings, and fill static tables.
Result<void> applyOptions(Thread& self) {
  Class* bootstrap = MOKA_TRY(library::bootClass(self, "jdk/internal/module/ModuleBootstrap"));
  Handle layer = library::getField(self, classes.System->mirror(), classes.System, "bootLayer").asHandle();
  MOKA_TRY(callStatic(self, bootstrap, "addModules", "()Ljava/util/Set;"));
  MOKA_TRY(callStatic(self, bootstrap, "checkIncubatingStatus", "(Ljava/lang/module/Configuration;)V",
                      {library::getField(self, layer, "cf")}));
  for (std::string_view name : {"addExtraReads", "addExtraExportsAndOpens", "addEnableNativeAccess"}) {
    for (Method& method : bootstrap->methods) {  // The type of the result differs between releases.
      if (method.name == name && method.descriptor.starts_with("(Ljava/lang/ModuleLayer;)"))
        MOKA_TRY(callMethod(self, &method, {layer}));
    }
  }
  return {};
}

Checked<aot::SavedBootLayer> read(aot::Store& store) {
  std::vector<aot::Item*> items = store.find(kKey);
  if (items.empty()) return Problem{"there is none yet"};
  std::optional<std::vector<uint8_t>> bytes = aot::readRecord(*items.front(), 0);
  std::optional<aot::SavedBootLayer> saved = bytes ? aot::decode<aot::SavedBootLayer>(*bytes) : std::nullopt;
  if (!saved) return Problem{"its record is damaged"};
  return std::move(*saved);
}

Result<void> startAndSave(Thread& self, aot::Store& store) {
  MOKA_TRY(library::startModules(self));
  if (!store.canAdd()) return {};
  Checked<aot::SavedBootLayer> saved = aot::saveBootLayer(self);
  if (!saved) {
    log::info(log::Tag::Aot, "Cannot save the boot layer: {}", saved.error().message);
    return {};
  }
  store.add({.key = kKey, .costMicros = 1}, aot::encode(saved.value()));
  SafeScope safe(self);
  store.save(true);
  return {};
}

}  // namespace

Result<void> startModulesFromCache(Thread& self) {
  const aot::CacheFolder* folder = saved_code::folderForStartup();
  if (folder == nullptr) return library::startModules(self);
  Checked<std::string> options = moduleOptions();
  if (!options) {
    log::info(log::Tag::Aot, "The boot layer is not archived, as {}", options.error().message);
    return library::startModules(self);
  }

  HandleScope scope(self);
  aot::Store store(*folder, configurationFor(options.value()), aot::Store::kBootLayer);
  Checked<aot::SavedBootLayer> saved = read(store);
  Checked<aot::RestoredGraph> graph = saved ? aot::prepareBootLayer(self, saved.value()) : saved.error();
  if (!graph) {
    log::info(log::Tag::Aot, "Missed the boot layer: {}", graph.error().message);
    return startAndSave(self, store);
  }
  MOKA_TRY(aot::installBootLayer(self, saved.value(), graph.value()));
  MOKA_TRY(library::startModules(self));
  log::info(log::Tag::Aot, "Restored the boot layer: {} modules, {} objects", saved.value().modules.size(),
            saved.value().graph.nodes.size());
  return options.value().empty() ? Result<void>() : applyOptions(self);
}

}  // namespace moka::jit
