// A jmethodID. Its low half is the address of a Method, which lies in low memory. Its high half is the serial number of
// the class's group, so that the id of an unloaded method never names another. JVMTI also gives a meaning to bit 0.
#pragma once

#include <jni.h>

#include "runtime/object/class_group.h"
#include "runtime/object/method.h"

namespace moka::jni {

inline constexpr uint32_t kObsoleteMethod = 1;

// A signal handler may call this.
inline jmethodID toId(const Method& method) {
  return reinterpret_cast<jmethodID>(uint64_t{method.holder->group->serial} << 32 | lowAddress(&method));
}

// It reads no memory, so the id may be stale.
inline Method* methodAt(jmethodID id) {
  return reinterpret_cast<Method*>(reinterpret_cast<uintptr_t>(id) & (UINT32_MAX - kObsoleteMethod));
}

}  // namespace moka::jni
