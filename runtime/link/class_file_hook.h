// Lets agents change a class file before it is parsed.
#pragma once

#include <vector>

#include "runtime/base/event.h"
#include "runtime/link/loader.h"

namespace moka {

struct OfferedClassFile {
  Loader& loader;
  std::string_view name;  // Empty if the program gave none.
  Handle protectionDomain;
  Class* redefined;  // Null when a class is first loaded.
  bool isRetransformation;
  Bytes original;
  // What the agents that cannot retransform have made of it, and what the others have then made of that. Each is empty
  // if none of them changed anything.
  std::vector<uint8_t> afterFirstAgents{};
  std::vector<uint8_t> afterAllAgents{};

  Bytes base() const { return afterFirstAgents.empty() ? original : Bytes(afterFirstAgents); }
  Bytes result() const { return afterAllAgents.empty() ? base() : Bytes(afterAllAgents); }
  bool isChanged() const { return result().data() != original.data(); }
};

// A listener may run Java code. Hidden classes are not offered.
inline constinit Event<Thread&, OfferedClassFile&> classFileOffered;

}  // namespace moka
