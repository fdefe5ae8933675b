// What JVMTI has gained since version 17, whose jvmti.h the VM is built with. The VM implements the version that has
// the number of the JDK it runs on.
#pragma once

#include <jvmti.h>

#include "runtime/base/jdk.h"

namespace moka::jvmti {

inline jint implementedVersion() { return JVMTI_VERSION_INTERFACE_JVMTI | jdk.release << JVMTI_VERSION_SHIFT_MAJOR; }

// The versions in which each of these holds. The other additions came with virtual threads.
inline constexpr Releases kWarnsOfAttachedAgents = since(21);
inline constexpr Releases kClearsFramePops = since(25);
inline constexpr Releases kCountsUnnotifiedAsWaiters = upTo(21);  // In GetObjectMonitorUsage, and as contending.

inline constexpr auto kErrorUnsupportedOperation = static_cast<jvmtiError>(73);
inline constexpr auto kEventVirtualThreadStart = static_cast<jvmtiEvent>(87);
inline constexpr auto kEventVirtualThreadEnd = static_cast<jvmtiEvent>(88);
inline constexpr jvmtiEvent kLastEvent = kEventVirtualThreadEnd;

// The entry of a newer function, which the older table has as a reserved pointer. `Args` follow its jvmtiEnv.
template <typename... Args>
auto& newerEntry(void*& reserved) {
  return *reinterpret_cast<jvmtiError (**)(jvmtiEnv*, Args...)>(&reserved);
}

}  // namespace moka::jvmti
