// The VM's own rules about safepoints, in a form that can be checked.
//
// At a safepoint objects move, classes are unloaded and code is freed. Real safepoints are rare, so a mistake would
// seldom show. The checks therefore apply wherever a safepoint is possible, whether or not one comes.
#pragma once

#include <string_view>

#include "runtime/base/flags.h"

namespace moka {

// Ends the process with a crash report.
[[noreturn]] void ruleBroken(std::string_view how);

// Declares that no safepoint may come while it lives. Use it around a pointer into an object, an object that is half
// made, or a list of classes that nothing keeps loaded. A plain Object* needs none: `tools/dev raw-pointers` follows
// those through the source.
class NoSafepointScope {
 public:
  NoSafepointScope() {
    if (flags::VerifyRules) [[unlikely]]
      changeDepth(1);
  }
  ~NoSafepointScope() {
    if (flags::VerifyRules) [[unlikely]]
      changeDepth(-1);
  }
  NoSafepointScope(const NoSafepointScope&) = delete;
  NoSafepointScope& operator=(const NoSafepointScope&) = delete;

 private:
  static void changeDepth(int change);
};

void checkSafepointIsAllowed();

// Marks a place where the thread may reach a safepoint: it allocates, blocks, polls or calls Java.
inline void possibleSafepoint() {
  if (flags::VerifyRules) [[unlikely]]
    checkSafepointIsAllowed();
}

}  // namespace moka
