// The start-up archive: the built-in class loaders, and the boot layer with its modules. Making those takes a third of
// the JDK's start-up, and it skips that if it finds them in ArchivedClassLoaders and ArchivedBootLayer.
#pragma once

#include "jit/aot/object_graph.h"

namespace moka::jit::aot {

struct SavedBootLayer {
  using Text = SavedGraph::Text;

  struct Module {
    Index object;
    Text name;
    Text version;
    Text location;
    Index loader;  // An object. kNone is the boot loader.
    uint32_t packageCount;
    uint16_t isOpen;
    uint16_t readsAllUnnamed;
  };
  struct Package {
    Text name;
    uint16_t exportedToAll;
    uint16_t exportedToUnnamed;
  };
  // One module reads another, or exports a package to it.
  struct Grant {
    Index from;
    Index to;
    Text package;  // Empty for reading.
  };

  SavedGraph graph;
  Index loaders = kNone;  // The ArchivedClassLoaders.
  Index layer = kNone;
  uint32_t hashCount = 0;  // Of the thread that made it.
  std::vector<Module> modules;
  std::vector<Package> packages;  // Those of each module in turn.
  std::vector<Grant> grants;

  static auto members(auto& it) {
    return std::tuple_cat(SavedGraph::members(it.graph),
                          std::tie(it.loaders, it.layer, it.hashCount, it.modules, it.packages, it.grants));
  }
};

// Describes the layer that System.initPhase2 has just made. The archive fits only while all the classes that
// are loaded by now are unchanged, for they have had a part in making it.
Checked<SavedBootLayer> saveBootLayer(Thread& self);

// Call these in turn before System.initPhase2. The first fails if the archive does not fit, and the JDK can then still
// make its own layer. The second defines the modules, and hands the objects to the JDK.
Checked<RestoredGraph> prepareBootLayer(Thread& self, const SavedBootLayer& saved);
Result<void> installBootLayer(Thread& self, const SavedBootLayer& saved, const RestoredGraph& graph);

}  // namespace moka::jit::aot
