// The -XX flags of the collectors and of object layout. Few files read them, so they are apart from flags.h.
#pragma once

#include "runtime/base/flags.h"

namespace moka::flags {

// clang-format off
// A row is a collector's flag, and the function in its folder under gc/ that makes it. The first is the default.
#define MOKA_COLLECTORS(X) \
  X(UseSerialGC, newSerialCollector, "Copy the young generation and compact the old, on one thread") \
  X(UseParallelGC, newParallelCollector, "Copy the young generation and compact the old, on several threads") \
  X(UseMarkSweepGC, newMarkSweepCollector, "Keep the old generation on free lists, and compact it only if it fragments")

#define MOKA_HEAP_FLAGS(X) \
  X(Int, ParallelGCThreads, 0, "Threads of the parallel collector, at most 256; 0 follows the processors") \
  X(Int, NewRatio, 2, "The old generation's size over the young one's; unless it is set, only the limits are so") \
  X(Size, MaxNewSize, 0, "The most that the young generation may grow to in bytes; 0 follows NewRatio") \
  X(Bool, AlwaysPreTouch, false, "Touch the initial heap's pages at start-up, and never give heap pages back") \
  X(Int, SurvivorRatio, 4, "Eden's size over that of one survivor space") \
  X(Int, MaxTenuringThreshold, 6, "The most young collections that an object survives unpromoted; 16 means any number") \
  X(Size, PretenureSizeThreshold, 0, "Allocate larger objects in the old generation; 0 lets the collector choose") \
  X(Size, TLABSize, 0, "A thread's first and smallest allocation buffer in bytes; 0 lets the collector choose") \
  X(Bool, ResizeTLAB, true, "Give larger buffers to a thread that allocates much") \
  X(Bool, PrintClassHistogram, false, "Follow the thread dump of SIGQUIT with the live objects of each class") \
  X(Bool, CompactFields, true, "Let narrow fields fill gaps, also those of a superclass") \
  X(Int, FieldsAllocationStyle, 1, "A class's references go 0 first, 1 last, or 2 next to its superclass's") \
  X(Bool, EnableContended, true, "Pad the fields and classes that are marked @Contended") \
  X(Bool, RestrictContended, true, "Obey @Contended only in the JDK's own classes") \
  X(Int, ContendedPaddingWidth, 128, "The bytes of that padding: a multiple of 8, up to 8192") \
  X(Bool, CompactStrings, true, "Store a string in one byte for each character, if all are in Latin-1") \
  X(Int, hashCode, 5, "Identity hashes: 2 makes them all 1, 3 counts up from 1, and 0 and 5 scatter them") \
  X(Bool, PrintGC, false, "Log each collection, as -Xlog:gc does") \
  X(Bool, PrintGCDetails, false, "Log each collection in detail, as -Xlog:gc* does") \
  X(String, PrintFieldLayout, "", "Draw the classes that match these comma-separated names, with * as a wildcard")
// clang-format on

#define X(name, factory, help) inline Bool name = false;
MOKA_COLLECTORS(X)
#undef X

#define X(type, name, value, help) inline type name = value;
MOKA_HEAP_FLAGS(X)
#undef X

inline constexpr Size kMinTlabSize = 2048;

}  // namespace moka::flags
