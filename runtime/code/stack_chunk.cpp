#include "runtime/code/stack_chunk.h"

#include <algorithm>
#include <cstring>

#include "runtime/code/compiled_method.h"
#include "runtime/code/frame_shapes.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/invalidation_count.h"
#include "runtime/code/object_stack.h"
#include "runtime/code/stubs.h"
#include "runtime/heap/allocation.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/raise.h"

namespace moka {
namespace {

// Set in a frozen return address if its frame was to deoptimise.
constexpr uintptr_t kDiverted = uintptr_t{1} << 63;
constexpr int kEntryFrameWords = -kEntryFrameAnchorOffset / static_cast<int>(sizeof(Slot));

// The start of a chunk's long[]. The stack's words follow it, and then 32-bit numbers: the index among those words of
// each reference, of each derived pointer and its base, and of the frame of each FrameLock, and last the recursion bit
// of each lock. The Object[] has the references, and then the objects of the FrameLocks and of the locks.
struct Header {
  uintptr_t start;  // The address that the first word had.
  Resumption* resumption;
  uint32_t objectStackBytes;
  uint32_t topLink;  // An index.
  uint32_t references;
  uint32_t derivedPointers;
  uint32_t frameLocks;
  uint32_t locks;
  uint32_t invalidations;  // The invalidationCount up to which no frame must deoptimise.

  Slot* words() { return reinterpret_cast<Slot*>(this + 1); }
};

int32_t& wordCountOf(Object* chunk) { return chunk->at<int32_t>(offsets.StackChunk_bottom); }
Header& headerOf(Object* chunk) { return *heap::load(chunk, offsets.StackChunk_vmWords)->elements<Header>(); }
Object* referencesOf(Object* chunk) { return heap::load(chunk, offsets.StackChunk_vmReferences); }
uint32_t* numbersOf(Object* chunk) { return reinterpret_cast<uint32_t*>(headerOf(chunk).words() + wordCountOf(chunk)); }
Slot* endBelow(FrameLink* entryFrame) { return reinterpret_cast<Slot*>(entryFrame) - kEntryFrameWords; }

template <typename T>
void shift(T*& pointer, uintptr_t distance) {
  pointer = reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + distance);
}

// Copies a chunk's words to `start`, and puts the references back among them. Returns the numbers that follow those of
// the references and the derived pointers.
const uint32_t* copyWithReferences(Object* chunk, Slot* start) {
  Header& header = headerOf(chunk);
  Object* references = referencesOf(chunk);
  const uint32_t* number = numbersOf(chunk);
  std::memcpy(start, header.words(), wordCountOf(chunk) * sizeof(Slot));
  for (uint32_t i = 0; i < header.references; i++)
    start[*number++].ref = heap::loadElement(references, static_cast<int32_t>(i));
  for (uint32_t i = 0; i < header.derivedPointers; i++, number += 2) {
    start[number[0]].bits += start[number[1]].bits - header.words()[number[1]].bits;
  }
  return number;
}

// Corrects the pointers into the stack, after the frames were copied to `start`. Calls onCompiled(link, wasDiverted)
// with the link that leads to each compiled frame.
template <typename OnCompiled>
FrameLink* relocate(const Header& header, Slot* start, OnCompiled onCompiled) {
  uintptr_t distance = reinterpret_cast<uintptr_t>(start) - header.start;
  auto* top = reinterpret_cast<FrameLink*>(start + header.topLink);
  for (FrameLink* link = top;; link = link->callerFrame) {
    shift(link->callerFrame, distance);
    if (link->returnAddress == stubs.returnFromJava) return top;
    if (interpreter.contains(link->returnAddress)) {
      shift(InterpreterFrame::at(link->callerFrame).sp, distance);
    } else {
      auto address = reinterpret_cast<uintptr_t>(link->returnAddress);
      link->returnAddress = reinterpret_cast<CodeAddress>(address & ~kDiverted);
      onCompiled(link, (address & kDiverted) != 0);
    }
  }
}

size_t lengthOfArray(Object* chunk, int32_t offset) { return heap::load(chunk, offset)->length(); }

// Gives the continuation a new chunk. Its first has the exact size, since most threads park at one depth, and later
// ones leave room to grow.
Result<void> provideChunk(Thread& self, Handle continuation, size_t words, size_t objects) {
  HandleScope scope(self);
  bool isFirst = heap::load(continuation.get(), offsets.Continuation_tail) == nullptr;
  auto withRoom = [&](size_t length) { return static_cast<int32_t>(isFirst ? length : length + length / 4 + 4); };
  Handle chunk = MOKA_TRY(newInstance(self, classes.StackChunk));
  Handle wordArray = MOKA_TRY(newArray(self, BasicType::Long, withRoom(words)));
  Handle objectArray = MOKA_TRY(newArray(self, classes.ObjectArray, withRoom(objects)));
  heap::store(chunk.get(), offsets.StackChunk_vmWords, wordArray.get());
  heap::store(chunk.get(), offsets.StackChunk_vmReferences, objectArray.get());
  heap::store(continuation.get(), offsets.Continuation_tail, chunk.get());
  return {};
}

}  // namespace

FramesToFreeze::FramesToFreeze(Thread& self) : self_(self), entry_(*self.stack.continuation) {
  references_.reserve(96);
  code_.reserve(24);
  FrameLink* link = self.stack.lastFrame;
  // A compiled frame calls into the VM through a stub that has saved its registers.
  start_ = interpreter.contains(link->returnAddress) ? reinterpret_cast<Slot*>(link)
                                                     : reinterpret_cast<Slot*>(&SavedRegisters::at(link));
  for (FrameShapes shapes; link->returnAddress != stubs.returnFromJava; link = link->callerFrame) {
    if (const FrameShape* shape = shapes.find(link)) {
      for (int16_t offset : shape->references())
        references_.push_back(reinterpret_cast<Slot*>(link->callerFrame) + offset);
      if (shape->code != nullptr) addCode(*shape->code);
    } else {
      addUnknown(Frame(self, link), shapes);
    }
  }
  if (Frame(self, link).caller().calleeLink() == entry_.anchor) entryFrame_ = link->callerFrame;
  if (derived_.empty()) return;
  std::ranges::sort(derived_);
  derived_.erase(std::unique(derived_.begin(), derived_.end()), derived_.end());
}

void FramesToFreeze::addUnknown(const Frame& frame, FrameShapes& shapes) {
  struct Lister final : RootVisitor {
    explicit Lister(std::pmr::vector<Slot*>& slots) : slots(slots) {}
    void visit(Object** slot) override { slots.push_back(reinterpret_cast<Slot*>(slot)); }
    std::pmr::vector<Slot*>& slots;
  } lister(references_);

  size_t earlierReferences = references_.size();
  size_t earlierDerived = derived_.size();
  if (frame.kind() == Frame::Kind::Compiled) {
    addCompiled(frame);
  } else {
    frame.visitRoots(lister);
  }
  if (derived_.size() == earlierDerived) shapes.add(frame, std::span(references_).subspan(earlierReferences));
}

void FramesToFreeze::addCode(CompiledMethod& code) {
  code_.push_back(&code);
  objectStackBytes_ += code.image.objectStackBytes;
}

void FramesToFreeze::addCompiled(const Frame& frame) {
  const CodeImage& image = frame.code().image;
  const ReturnPoint& site = frame.site();
  addCode(frame.code());
  for (RootLocation root : std::span(image.roots).subspan(site.firstRoot, site.rootCount)) {
    Slot* base = frame.addressOf(root.base);
    if (base == nullptr) continue;
    references_.push_back(base);
    if (root.derived == root.base) continue;
    if (Slot* pointer = frame.addressOf(root.derived); pointer != nullptr && pointer != base)
      derived_.push_back({pointer, base});
  }
}

Slot* FramesToFreeze::end() const { return endBelow(entryFrame_); }

// Only a virtual thread takes locks along, and its carrier's are not on the lock stack.
std::span<uintptr_t> FramesToFreeze::ownLocks() const {
  return entry_.isVirtualThread ? self_.stack.lockStack.entries() : std::span<uintptr_t>();
}

std::span<FrameLock> FramesToFreeze::ownFrameLocks() const {
  return std::span(self_.stack.frameLocks).subspan(entry_.frameLockCount);
}

Result<void> FramesToFreeze::makeRoom() {
  auto isStackObject = [](Slot* slot) { return object_stack::holds(slot->ref); };
  if (objectStackBytes_ != 0 && std::ranges::any_of(references_, isStackObject) &&
      !object_stack::moveTopToHeap(self_, objectStackBytes_, entry_.anchor)) {
    return raiseOutOfMemory(self_, "Java heap space");
  }
  size_t objects = references_.size() + ownFrameLocks().size() + ownLocks().size();
  size_t numbers = objects + 2 * derived_.size();
  size_t words = sizeof(Header) / sizeof(Slot) + (end() - start_) + (numbers + 1) / 2;
  Object* present = heap::load(entry_.continuation.get(), offsets.Continuation_tail);
  bool fits = present != nullptr && lengthOfArray(present, offsets.StackChunk_vmWords) >= words &&
              lengthOfArray(present, offsets.StackChunk_vmReferences) >= objects;
  return fits ? Result<void>() : provideChunk(self_, entry_.continuation, words, objects);
}

// Replaces each diverted return address in the copy by the real one, with a mark.
void FramesToFreeze::saveDiversions(Slot* copy) {
  for (Frame frame = Frame::top(self_); frame.kind() != Frame::Kind::Entry; frame = frame.caller()) {
    if (!frame.willDeoptimize()) continue;
    frame.forgetDiversion();
    ptrdiff_t index = reinterpret_cast<Slot*>(&frame.calleeLink()->returnAddress) - start_;
    copy[index].bits = reinterpret_cast<uintptr_t>(frame.pc()) | kDiverted;
  }
}

void FramesToFreeze::freeze(Resumption* resumption) {
  JavaStack& stack = self_.stack;
  auto indexOf = [&](const void* address) { return static_cast<uint32_t>(static_cast<const Slot*>(address) - start_); };
  Object* chunk = heap::load(entry_.continuation.get(), offsets.Continuation_tail);
  if (isTracing) collectorHooks->beforeChangingFrames(chunk);
  Header& header = headerOf(chunk);
  header = {.start = reinterpret_cast<uintptr_t>(start_),
            .resumption = resumption,
            .objectStackBytes = objectStackBytes_,
            .topLink = indexOf(stack.lastFrame),
            .references = static_cast<uint32_t>(references_.size()),
            .derivedPointers = static_cast<uint32_t>(derived_.size()),
            .frameLocks = static_cast<uint32_t>(ownFrameLocks().size()),
            .locks = static_cast<uint32_t>(ownLocks().size()),
            .invalidations = stack.divertedReturns.empty() ? invalidationCount : invalidationCount - 1};
  wordCountOf(chunk) = static_cast<int32_t>(end() - start_);
  std::copy(start_, end(), header.words());
  if (!stack.divertedReturns.empty()) saveDiversions(header.words());
  for (CompiledMethod* code : code_) {
    if (code->frozenInMarking.load(std::memory_order_relaxed) != CompiledMethod::latestMarking)
      code->frozenInMarking = CompiledMethod::latestMarking;
  }

  uint32_t* number = numbersOf(chunk);
  auto save = [&number, references = referencesOf(chunk), next = 0](uint32_t where, Object* object) mutable {
    *number++ = where;
    heap::storeElement(references, next++, object);
  };
  for (Slot* slot : references_) save(indexOf(slot), slot->ref);
  for (DerivedPointer derived : derived_) {
    *number++ = indexOf(derived.pointer);
    *number++ = indexOf(derived.base);
  }
  for (FrameLock lock : ownFrameLocks()) save(indexOf(lock.frame), lock.object);
  for (uintptr_t lock : ownLocks()) save(lock & LockStack::kRecursive, LockStack::objectOf(lock));

  stack.frameLocks.resize(entry_.frameLockCount);
  stack.lockStack.top -= header.locks;
  stack.objectStack.top -= objectStackBytes_;
  *stack.lastFrame = {entryFrame_, stubs.returnFromJava};
}

size_t stack_chunk::stackBytes(Object* chunk) { return wordCountOf(chunk) * sizeof(Slot); }

Resumption* stack_chunk::resumptionOf(Object* chunk) { return headerOf(chunk).resumption; }

void stack_chunk::thaw(Thread& self, Object* chunk, FrameLink* entryFrame) {
  if (isTracing) collectorHooks->beforeChangingFrames(chunk);
  const Header& header = headerOf(chunk);
  Slot* start = endBelow(entryFrame) - wordCountOf(chunk);
  const uint32_t* number = copyWithReferences(chunk, start);
  self.stack.lastFrame = reinterpret_cast<FrameLink*>(start + header.topLink);
  // Frames that come back to the carrier they left mostly land where they were, and then need no walk.
  if (reinterpret_cast<uintptr_t>(start) != header.start || header.invalidations != invalidationCount) {
    relocate(header, start, [&](FrameLink* link, bool wasDiverted) {
      bool mayBeInvalid = header.invalidations != invalidationCount;
      if (wasDiverted ||
          (mayBeInvalid &&
           CompiledMethod::containing(link->returnAddress - 1)->isInvalid.load(std::memory_order_relaxed)))
        Frame(self, link).deoptimizeOnReturn();
    });
  }

  Object* references = referencesOf(chunk);
  auto next = static_cast<int32_t>(header.references);
  for (uint32_t i = 0; i < header.frameLocks; i++) {
    self.stack.frameLocks.push_back({start + *number++, heap::loadElement(references, next++)});
  }
  for (uint32_t i = 0; i < header.locks; i++) {
    self.stack.lockStack.push(reinterpret_cast<uintptr_t>(heap::loadElement(references, next++)) | *number++);
  }
  self.stack.objectStack.top += header.objectStackBytes;
  heap::clearReferences(references->elements<char>(), static_cast<size_t>(next) * heap::referenceSize());
  wordCountOf(chunk) = 0;
}

void FrozenFrames::read(Object* chunk) {
  top_ = nullptr;
  if (chunk == nullptr || wordCountOf(chunk) == 0) return;
  // The frames are followed by an Entry frame of zeroes, which has no caller.
  words_.assign(wordCountOf(chunk) + kEntryFrameWords, Slot{});
  copyWithReferences(chunk, words_.data());
  top_ = relocate(headerOf(chunk), words_.data(), [](FrameLink* /*link*/, bool /*wasDiverted*/) {});
}

}  // namespace moka
