#include "runtime/base/rules.h"

#include <string>

#include "runtime/base/check.h"
#include "runtime/base/mutex.h"

namespace moka {
namespace {

thread_local int noSafepointDepth = 0;

}  // namespace

void ruleBroken(std::string_view how) { fatal("a rule of the VM is broken: " + std::string(how)); }

void NoSafepointScope::changeDepth(int change) { noSafepointDepth += change; }

void checkSafepointIsAllowed() {
  if (noSafepointDepth > 0) ruleBroken("a safepoint may come inside a NoSafepointScope");
  Mutex::checkNoneHeldAtSafepoint();
}

}  // namespace moka
