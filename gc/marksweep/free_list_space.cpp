#include "gc/marksweep/free_list_space.h"

#include <bit>
#include <cstring>

#include "runtime/base/flags.h"

namespace moka::gc {

// A hole on a free list. It is a filler array whose first element is the link.
struct FreeListSpace::Hole {
  Object header;
  uint64_t lengthWord;
  Hole* next;

  size_t bytes() { return objectSize(&header, header.klass()); }
};

namespace {

constexpr size_t kExactLimit = 256;  // Below this there is a list for each size, and from it on for each power of two.
constexpr size_t kCrumbLimit = 32;
constexpr size_t kLargestHole = size_t{8} << 30;  // A filler's length has 31 bits.
constexpr int kMaxProbes = 16;

int listFor(size_t bytes) {
  if (bytes < kExactLimit) return static_cast<int>(bytes / Object::kAlignment);
  return static_cast<int>(kExactLimit / Object::kAlignment + std::bit_width(bytes / kExactLimit) - 1);
}

}  // namespace

FreeListSpace::Hole* FreeListSpace::makeHole(std::span<char> memory) {
  fill(memory);
  holeBytes_ += memory.size();
  if (memory.size() < sizeof(Hole)) return nullptr;
  nonEmptyLists_ |= uint64_t{1} << listFor(memory.size());
  return reinterpret_cast<Hole*>(memory.data());
}

void FreeListSpace::addHole(std::span<char> memory) {
  if (Hole* hole = makeHole(memory)) hole->next = std::exchange(lists_[listFor(memory.size())], hole);
}

void FreeListSpace::forgetHoles() {
  lists_ = {};
  nonEmptyLists_ = 0;
  holeBytes_ = crumbBytes_ = 0;
}

// Finds a hole of at least this size, and removes it from its list. It tries a few holes of the list for that size, and
// then takes the first of the next larger list that has any. That is close to the best fit.
FreeListSpace::Hole* FreeListSpace::unlinkFit(size_t bytes) {
  int list = listFor(bytes);
  Hole** link = &lists_[list];
  for (int probes = 0; *link != nullptr && (*link)->bytes() < bytes && probes < kMaxProbes; probes++) {
    link = &(*link)->next;
  }
  if (*link == nullptr || (*link)->bytes() < bytes) {
    uint64_t larger = nonEmptyLists_ & UINT64_MAX << (list + 1);
    if (larger == 0) return nullptr;
    list = std::countr_zero(larger);
    link = &lists_[list];
  }
  Hole* hole = std::exchange(*link, (*link)->next);
  __builtin_prefetch(*link, 1);
  if (lists_[list] == nullptr) nonEmptyLists_ &= ~(uint64_t{1} << list);
  return hole;
}

std::span<char> FreeListSpace::takeHole(size_t least, size_t most) {
  Hole* hole = unlinkFit(least);
  if (hole == nullptr) return {};
  std::span<char> memory(hole->header.address(0), hole->bytes());
  holeBytes_ -= memory.size();
  if (memory.size() <= most) return memory;
  addHole(memory.subspan(most));
  return memory.first(most);
}

// The lists are built in address order, so that allocation fills the bottom of the space first and a later sweep can
// lower the top.
void FreeListSpace::sweep(const MarkBitmap& bitmap) {
  forgetHoles();
  std::array<Hole**, kListCount> tails{};
  for (int list = 0; list < kListCount; list++) tails[list] = &lists_[list];

  for (char* start = bitmap.nextUnmarked(bottom, top); start < top;) {
    char* live = bitmap.nextMarked(start, top);
    if (live == top) {
      top = start;
      break;
    }
    std::span<char> memory(start, std::min<size_t>(live - start, kLargestHole));
    char* after = start + memory.size();
    if (flags::StressGC != 0) std::memset(start, kPoison, memory.size());
    if (memory.size() >= kCardBytes) cleanCards(start, startOfCard(cardOf(after)));
    if (memory.size() < kCrumbLimit) crumbBytes_ += memory.size();
    if (Hole* hole = makeHole(memory)) {
      hole->next = nullptr;
      *std::exchange(tails[listFor(memory.size())], &hole->next) = hole;
    }
    start = bitmap.nextUnmarked(after, top);
  }
}

}  // namespace moka::gc
