// How much metadata there may be, and when classes are collected to make room for more.
//
// Only what makes a class or prepares a method asks first. The rest, such as profiles and root slots, draws on a
// margin of low memory that those leave.
#pragma once

#include <cstddef>

#include "runtime/base/result.h"

namespace moka {

class Thread;

namespace metaspace {

// For a class that a program defines. It is held to -XX:MaxMetaspaceSize.
bool hasRoomToDefine(size_t bytes);
// Collects, and throws OutOfMemoryError if that does not help.
Result<void> makeRoomToDefine(Thread& self, size_t bytes);

// For what running code needs: the JDK's own classes, arrays, dispatch tables and sites. Never collects.
bool hasRoomToRun();
Result<void> checkRoomToRun(Thread& self);

void afterUnloading();

}  // namespace metaspace
}  // namespace moka
