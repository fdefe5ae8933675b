#include "runtime/object/handle.h"

#include <utility>

#include "runtime/object/roots.h"

namespace moka {

// A block of handles. It is aligned to its size and no larger than a page, so contains() can safely read the block
// header that belongs to any readable address.
struct HandleArea::Block {
  Block(const HandleArea* area, Block* before) : owner(area), previous(before) {
    number = before != nullptr ? before->number + 1 : 0;
  }

  static Block* of(Object** position) {
    return reinterpret_cast<Block*>(reinterpret_cast<uintptr_t>(position) & ~(kBlockBytes - 1));
  }

  // Orders positions as the handles were made.
  static std::pair<size_t, Object**> placeOf(Object** position) { return {of(position)->number, position}; }

  alignas(kBlockBytes) const HandleArea* owner;
  Block* previous;
  Block* next = nullptr;
  size_t number;
  Object* slots[kBlockBytes / 8 - 5];
};

HandleArea::HandleArea() : first_(new Block(this, nullptr)) {
  static_assert(offsetof(Block, slots) + sizeof(Block::slots) == kBlockBytes - 8);
  top = bottom();
}

HandleArea::~HandleArea() {
  while (first_ != nullptr) delete std::exchange(first_, first_->next);
}

Object** HandleArea::bottom() const { return first_->slots; }

void HandleArea::enterNextBlock() {
  Block* full = Block::of(top);
  if (full->next == nullptr) full->next = new Block(this, full);
  top = full->next->slots;
}

bool HandleArea::contains(Object** slot) const {
  Block* block = Block::of(slot);
  if (block == Block::of(top)) return slot < top;
  return block != nullptr && block->owner == this && block->number < Block::of(top)->number;
}

void HandleArea::visit(RootVisitor& visitor) {
  Block* last = Block::of(top);
  for (Block* block = first_; block != last; block = block->next) {
    for (Object*& slot : block->slots) visitor.visit(&slot);
  }
  for (Object** slot = last->slots; slot < top; slot++) visitor.visit(slot);
}

void HandleArea::clear(Object** slot, Object** floor) {
  if (std::exchange(*slot, nullptr) == nullptr) return;
  while (top != floor && top != bottom() && top[-1] == nullptr) {
    Block* block = Block::of(--top);
    if (top == block->slots && block != first_) top = std::end(block->previous->slots);
  }
  if (contains(slot) && Block::placeOf(slot) >= Block::placeOf(floor)) cleared_.push_back(slot);
}

Object** HandleArea::takeCleared(Object** floor) {
  for (; !cleared_.empty(); cleared_.pop_back()) {
    Object** slot = cleared_.back();
    if (!contains(slot) || *slot != nullptr) continue;
    if (Block::placeOf(slot) < Block::placeOf(floor)) return nullptr;
    cleared_.pop_back();
    return slot;
  }
  return nullptr;
}

}  // namespace moka
