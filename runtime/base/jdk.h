// The releases of OpenJDK whose class library Moka runs, and how they differ.
//
// A difference is stated in one of three places. A class or a field that only some releases have is a row with a range
// in runtime/object/well_known.h. A native method that was renamed or changed is bound under each name and descriptor,
// and only the one that the library declares takes effect. Any other difference is a column here or, if only one
// part of the VM knows of it, a constant of the type Releases there.
#pragma once

#include <cstdint>

namespace moka {

struct Jdk {
  int release;
  int32_t newestJniVersion;
  bool groupsListThreads;     // A new thread must be added to its ThreadGroup.
  bool linkersTakePoolIndex;  // MethodHandleNatives.linkCallSite and linkDynamicConstant do.
  bool hasVirtualThreads;     // With them came Thread.FieldHolder and scoped values.
  bool monitorsPin;           // A virtual thread that holds a monitor, or waits for one, keeps its carrier.
  bool checksNativeAccess;    // ClassLoader.findNative is told which method it links.
  bool bufferSizeIsLong;      // In the constructor of DirectByteBuffer that JNI calls.

  constexpr int newestClassFileVersion() const { return 44 + release; }
};

// clang-format off
inline constexpr Jdk kJdks[] = {
  // release  JNI       groups  index  virtual  pin    access  long
  {  17,      0x0A0000, true,   true,  false,   true,  false,  false},
  {  21,      0x150000, false,  false, true,    true,  false,  true},
  {  25,      0x180000, false,  false, true,    false, true,   true},
};
// clang-format on
inline constexpr const char* kSupportedJdks = "OpenJDK 17, 21 or 25";

// The release that this VM runs on. It is set before the options are read.
inline Jdk jdk = kJdks[0];

// A range of releases, with both ends included.
struct Releases {
  int first;
  int last;

  bool includeThisOne() const { return first <= jdk.release && jdk.release <= last; }
};

constexpr Releases since(int release) { return {release, INT32_MAX}; }
constexpr Releases upTo(int release) { return {0, release}; }
inline constexpr Releases kAll = since(0);

}  // namespace moka
