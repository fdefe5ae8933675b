// The methods that a report names. It keeps copies of what it needs, since classes may be unloaded before the page is
// written.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "jit/workbench/bytecode_listing.h"

namespace moka::jit::workbench::report {

using MethodId = uint32_t;  // An index into MethodTable::methods.

struct MethodData {
  std::string name;
  std::string descriptor;
  int bytecodeBytes;
  std::shared_ptr<const std::vector<BytecodeLine>> bytecode;  // Filled in only if a dump needs it.
};

// A bytecode of a method, in whatever code it was inlined.
struct Site {
  MethodId method;
  int bci;
  int line;

  bool operator==(const Site& other) const { return method == other.method && bci == other.bci; }
  bool operator<(const Site& other) const { return std::pair(method, bci) < std::pair(other.method, other.bci); }
};

class MethodTable {
 public:
  std::vector<MethodData> methods;

  // These add the method if it is new.
  MethodId idOf(const Method& method);
  Site siteOf(const Method& method, int bci);

  // Call it when classes are unloaded, after which an address may be reused.
  void forgetAddresses() { idsByAddress_.clear(); }

 private:
  std::unordered_map<const Method*, MethodId> idsByAddress_;
  std::unordered_map<std::string, MethodId> idsByKey_;
};

}  // namespace moka::jit::workbench::report
