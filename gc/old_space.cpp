#include "gc/old_space.h"

#include <algorithm>
#include <cstring>

namespace moka::gc {

void cleanCards(const char* from, const char* to) {
  uint8_t* first = cardOf(from + kCardBytes - 1);
  uint8_t* end = cardOf(to + kCardBytes - 1);
  if (first < end) std::memset(first, kCleanCard, end - first);
}

bool OldSpace::reserveTables() {
  fillerWord_ = fillerClasses_.make<Class>();
  fillerWord_->kind = ClassKind::Instance;
  fillerWord_->instanceSize = Object::kHeaderSize;
  fillerArray_ = fillerClasses_.make<Class>();
  fillerArray_->kind = ClassKind::PrimitiveArray;
  fillerArray_->elementShift = 3;
  return starts_.reserve(((end - bottom) / kCardBytes + 1) * sizeof(uint32_t));
}

// The new memory's cards are cleaned while the lock is held. The last card may be shared with the next caller's memory,
// and cleaning it later could erase that caller's mark.
std::span<char> OldSpace::take(size_t least, size_t most, size_t maxExtent) {
  std::lock_guard lock(mutex_);
  if (std::span<char> hole = takeHole(least, most); !hole.empty()) return hole;
  if (extent() + least > maxExtent) return {};
  std::span<char> memory(top, std::min(most, (maxExtent - extent()) & ~size_t{Object::kAlignment - 1}));
  top += memory.size();
  cleanCards(memory.data(), top);
  return memory;
}

void OldSpace::giveBack(std::span<char> unused) {
  if (unused.empty()) return;
  std::lock_guard lock(mutex_);
  if (unused.data() + unused.size() == top) {
    top = unused.data();
  } else {
    addHole(unused);
  }
}

void OldSpace::recordLongObject(const char* object, size_t bytes) {
  for (const char* card = nextCardStart(object); card < object + bytes; card += kCardBytes) recordStart(object, card);
}

void OldSpace::writeFiller(std::span<char> memory) const {
  if (memory.empty()) return;
  auto* filler = reinterpret_cast<Object*>(memory.data());
  bool isWord = memory.size() == Object::kHeaderSize;
  filler->at<uint64_t>(0) = uint64_t{lowAddress(isWord ? fillerWord_ : fillerArray_)} << 32;
  if (!isWord) {
    filler->at<uint32_t>(Object::kLengthOffset) = (memory.size() - Object::kElementsOffset) / sizeof(uint64_t);
  }
}

void OldSpace::fill(std::span<char> memory) {
  writeFiller(memory);
  // Record new starts for the filler's last card and for the card after it. Their old starts may point at objects that
  // the filler has overwritten.
  const char* after = memory.data() + memory.size();
  const char* nextCard = nextCardStart(after);
  recordStart(after, nextCard);
  if (nextCard - kCardBytes >= memory.data()) recordStart(memory.data(), nextCard - kCardBytes);
}

void OldSpace::finishCompaction(char* newTop) {
  forgetHoles();
  top = newTop;
  cleanCards(bottom, top);
}

void OldSpace::releaseBeyond(size_t bytes) {
  size_t kept = alignUp(std::max(extent(), bytes), kHugePage);
  discard(bottom + kept, end);
  releaseTablesFrom(kept);
}

void OldSpace::releaseTablesFrom(size_t offset) {
  discard(reinterpret_cast<char*>(cardOf(bottom + offset)), reinterpret_cast<char*>(cardOf(end)));
  starts_.discardFrom(offset / kCardBytes * sizeof(uint32_t));
}

}  // namespace moka::gc
