#include "gc/work_stack.h"

#include <sys/mman.h>

#include <vector>

#include "runtime/base/basic_type.h"
#include "runtime/base/check.h"
#include "runtime/base/machine.h"
#include "runtime/exec/faults.h"

namespace moka::gc {
namespace {

constexpr size_t kResidentBytes = size_t{256} << 10;

// Linux hands out addresses downwards from 128 TB, or upwards from 21 TB at the least. A process whose address space is
// limited therefore never gets any near 1 TB.
constexpr uintptr_t kGrowingStacksStart = uintptr_t{1} << 40;

std::vector<WorkStack*> growingStacks;
size_t bytesPerStack = 0;

}  // namespace

WorkStack::~WorkStack() {
  if (grownBytes_ == 0) return;
  munmap(start_, grownBytes_);
  growingStacks.clear();  // All workers' stacks are destroyed together.
}

bool WorkStack::reserve(int worker, size_t bytes) {
  if (machine::addressSpaceBytes() == machine::kNoLimit) {
    if (!whole_.reserve(bytes)) return false;
    start_ = whole_.start();
    return true;
  }
  bytesPerStack = alignUp(bytes, kHugePage);
  start_ = reinterpret_cast<char*>(kGrowingStacksStart + worker * bytesPerStack);
  if (!grow(kResidentBytes)) return false;
  growingStacks.push_back(this);
  static const Subscription kOnFault(unmappedAccess,
                                     [](void* address, bool& isMappedNow) { isMappedNow |= growToHold(address); });
  return true;
}

void WorkStack::trim() {
  if (grownBytes_ == 0) return whole_.discardFrom(kResidentBytes);
  if (grownBytes_ > kResidentBytes) munmap(start_ + kResidentBytes, grownBytes_ - kResidentBytes);
  grownBytes_ = kResidentBytes;
}

// If the faulting address lies in a growing stack, maps that stack up to the address and returns true. It runs in the
// signal handler, on the thread that owns the stack.
bool WorkStack::growToHold(void* address) {
  uintptr_t offset = reinterpret_cast<uintptr_t>(address) - kGrowingStacksStart;
  if (offset / bytesPerStack >= growingStacks.size()) return false;
  WorkStack& stack = *growingStacks[offset / bytesPerStack];
  if (!stack.grow(alignUp(offset % bytesPerStack + 1, kHugePage))) {
    fatal("the limit on address space (ulimit -v or -d) leaves no room for the collector's work");
  }
  return true;
}

bool WorkStack::grow(size_t bytes) {
  if (!mapAt(start_ + grownBytes_, bytes - grownBytes_)) return false;
  grownBytes_ = bytes;
  return true;
}

}  // namespace moka::gc
