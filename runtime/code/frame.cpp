#include "runtime/code/frame.h"

#include <algorithm>
#include <memory_resource>

#include "runtime/bytecode/descriptor.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/diversions.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/stubs.h"
#include "runtime/code/x86/calling_convention.h"
#include "runtime/object/roots.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

void visitArguments(InterpreterFrame& frame, RootVisitor& visitor) {
  int slot = 0;
  if (!frame.method->isStatic()) visitor.visit(&frame.local(slot++).ref);
  for (std::string_view parameter : MethodDescriptor(frame.method->descriptor)) {
    BasicType type = basicTypeOf(parameter[0]);
    if (type == BasicType::Reference) visitor.visit(&frame.local(slot).ref);
    slot += slotCount(type);
  }
}

void visitInterpreted(InterpreterFrame& frame, RootVisitor& visitor) {
  if (frame.method == nullptr) return;
  if (frame.bcp == nullptr) return visitArguments(frame, visitor);
  int slotsInUse = frame.method->maxLocals + frame.stackDepth();
  SlotState state = frame.method->liveness().at(frame.bci(), [&](int slot) { return frame.local(slot).i; });
  state.forEachReference([&](int slot) {
    if (slot < slotsInUse) visitor.visit(&frame.local(slot).ref);
  });
}

// Visits the references of a compiled frame, and adjusts the pointers that are derived from them. Each slot must be
// visited only once, because a compaction cannot tell an updated address from an old one.
void visitCompiled(const Frame& frame, RootVisitor& visitor) {
  struct Derived {
    Slot* slot;
    Slot* base;
    int64_t offset;
  };
  const ReturnPoint& site = frame.site();
  std::byte roomForUsualFrame[1024];
  std::pmr::monotonic_buffer_resource memory(roomForUsualFrame, sizeof roomForUsualFrame);
  std::pmr::vector<Slot*> bases(&memory);
  bases.reserve(site.rootCount);
  std::vector<Derived> derived;
  for (RootLocation root : std::span(frame.code().image.roots).subspan(site.firstRoot, site.rootCount)) {
    Slot* base = frame.addressOf(root.base);
    Slot* pointer = frame.addressOf(root.derived);
    if (base == nullptr) continue;
    if (pointer != base && pointer != nullptr) derived.push_back({pointer, base, pointer->l - base->l});
    bases.push_back(base);
  }
  std::ranges::sort(bases);
  bases.erase(std::unique(bases.begin(), bases.end()), bases.end());
  for (Slot* base : bases) visitor.visit(&base->ref);
  for (Derived pointer : derived) pointer.slot->l = pointer.base->l + pointer.offset;
}

}  // namespace

Frame::Frame(Thread* thread, FrameLink* calleeLink) : thread_(thread), calleeLink_(calleeLink) {
  if (calleeLink == nullptr) return;
  pc_ = calleeLink->returnAddress;
  if (interpreter.contains(pc_)) {
    kind_ = Kind::Interpreted;
  } else if (pc_ == stubs.returnFromJava) {
    kind_ = Kind::Entry;
  } else {
    if (pc_ == stubs.deoptimize) pc_ = thread->stack.divertedReturns.at(calleeLink);
    code_ = CompiledMethod::containing(pc_ - 1);
    MOKA_CHECK(code_ != nullptr);
    kind_ = Kind::Compiled;
  }
}

Frame Frame::top(Thread& thread) { return {thread, thread.stack.lastFrame}; }

Frame Frame::caller() const {
  if (kind_ != Kind::Entry) return {thread_, framePointer()};
  return {thread_, *reinterpret_cast<FrameLink**>(reinterpret_cast<char*>(framePointer()) + kEntryFrameAnchorOffset)};
}

ReturnPoint& Frame::site() const { return code_->siteAt(pc_); }

Slot* Frame::addressOf(Location location) const {
  int32_t payload = location.payload();
  if (location.kind() == Location::Kind::Stack)
    return reinterpret_cast<Slot*>(reinterpret_cast<char*>(framePointer()) + payload);
  if (location.kind() != Location::Kind::Register) return nullptr;
  SavedRegisters& saved = SavedRegisters::at(calleeLink_);
  return reinterpret_cast<Slot*>(payload < kFirstFloatRegister ? &saved.general[payload]
                                                               : saved.floats[payload - kFirstFloatRegister]);
}

Slot Frame::read(Location location) const {
  if (Slot* address = addressOf(location)) return *address;
  if (location.kind() == Location::Kind::Virtual) return {};
  if (location.kind() != Location::Kind::Constant) return {.l = location.payload()};
  uint64_t bits = code_->image.constants[location.payload()];
  return location.isReference() && bits != 0 ? *reinterpret_cast<Slot*>(bits) : Slot{.bits = bits};
}

void Frame::deoptimizeOnReturn() const {
  if (willDeoptimize()) return;
  ChangingDiversions changing;
  thread_->stack.divertedReturns[calleeLink_] = pc_;
  calleeLink_->returnAddress = stubs.deoptimize;
}

void Frame::forgetDiversion() const {
  if (!willDeoptimize()) return;
  ChangingDiversions changing;
  thread_->stack.divertedReturns.erase(calleeLink_);
  calleeLink_->returnAddress = pc_;
}

void Frame::visitRoots(RootVisitor& visitor) const {
  if (kind_ == Kind::Interpreted) visitInterpreted(interpreted(), visitor);
  if (kind_ == Kind::Compiled) visitCompiled(*this, visitor);
}

void visitFrameRoots(Thread& thread, RootVisitor& visitor) {
  for (Frame frame = Frame::top(thread); !frame.atEnd(); frame = frame.caller()) frame.visitRoots(visitor);
}

JavaFrames JavaFrames::ofCurrentThread(Thread& thread) {
  RunningContinuation* entry = thread.stack.virtualThreadEntry();
  return JavaFrames(Frame::top(thread), entry != nullptr ? entry->anchor : nullptr);
}

JavaFrames JavaFrames::ofPlatformThread(Thread& thread) {
  RunningContinuation* entry = thread.stack.virtualThreadEntry();
  return JavaFrames(entry != nullptr ? Frame(thread, entry->anchor).caller() : Frame::top(thread));
}

Object* JavaFrames::referenceLocal(int index) const {
  if (scope_ == nullptr) return frame_.interpreted().local(index).ref;
  return index < scope_->localCount ? frame_.read(frame_.code().image.values[scope_->firstValue + index]).ref : nullptr;
}

void JavaFrames::next() {
  if (scope_ != nullptr && scope_->caller != Scope::kNone) return enterScope(scope_->caller);
  scope_ = nullptr;
  frame_ = frame_.caller();
  skipToJavaFrame();
}

int JavaFrames::level() const { return frame_.kind() == Frame::Kind::Compiled ? frame_.code().level : 0; }

void JavaFrames::skipToJavaFrame() {
  for (; !frame_.atEnd(); frame_ = frame_.caller()) {
    if (frame_.calleeLink() == end_) {
      frame_ = Frame(nullptr, nullptr);
      return;
    }
    if (frame_.kind() == Frame::Kind::Compiled) {
      if (int32_t scope = frame_.site().scope; scope != Scope::kNone) return enterScope(scope);
    } else if (frame_.kind() == Frame::Kind::Interpreted && frame_.interpreted().method != nullptr) {
      method_ = frame_.interpreted().method;
      bci_ = frame_.interpreted().bci();
      return;
    }
  }
}

void JavaFrames::enterScope(int32_t scope) {
  const Scope& entered = frame_.code().image.scopes[scope];
  method_ = entered.method;
  bci_ = std::max(entered.bci, 0);
  scope_ = &entered;
}

}  // namespace moka
