// The native methods behind the Vector API. Its operations are Java code, which jit/frontend/intrinsics_vector.cpp
// replaces.
#include "runtime/base/flags.h"
#include "runtime/heap/strings.h"
#include "runtime/library/bindings.h"
#include "runtime/library/support.h"
#include "runtime/link/native_binding.h"
#include "runtime/object/heap.h"

namespace moka::library {
namespace {

int32_t registerNatives(Thread& /*self*/) { return 0; }

// The preferred species have at most 256 bits, since escape analysis handles no more than 32 lanes.
int32_t getMaxLaneCount(Thread& /*self*/, Handle elementType) {
  Class* element = elementType ? classOfMirror(elementType.get()) : nullptr;
  if (element == nullptr || !element->isPrimitive() || element->elementType == BasicType::Void) return -1;
  return (flags::UseAVX >= 2 ? 32 : 16) / heap::sizeOf(element->elementType);
}

// The library asks only to choose among its native mathematical functions, which Moka does not call.
Result<Handle> getCpuFeatures(Thread& self) { return newString(self, ""); }

}  // namespace

void bindVectorSupport() {
  constexpr std::string_view kVectorSupport = "jdk/internal/vm/vector/VectorSupport";
  bindNative<registerNatives>(kVectorSupport, "registerNatives");
  bindNative<getMaxLaneCount>(kVectorSupport, "getMaxLaneCount");
  bindNative<getCpuFeatures>(kVectorSupport, "getCPUFeatures");
}

}  // namespace moka::library
