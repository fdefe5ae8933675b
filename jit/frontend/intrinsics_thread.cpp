// Intrinsics for threads, virtual threads and scoped values.
#include "jit/frontend/intrinsics.h"
#include "jit/opt/vm_layout.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

constexpr Access kCurrentThread = vmStateAt(MemoryType::RawRef, offsetof(Thread, currentThread));
constexpr Access kCarrierThread = vmStateAt(MemoryType::RawRef, offsetof(Thread, javaThread));
constexpr Access kScopedValueCache = vmStateAt(MemoryType::RawRef, offsetof(Thread, scopedValueCache));
constexpr Access kPins = vmStateAt(MemoryType::I64, offsetof(Thread, stack.pins));

// A frame belongs to one Java thread even if it changes its carrier, so that thread may be read once. The exceptions
// are the methods that mount and unmount virtual threads, which are inlined only into each other.
Expansion currentThread(Intrinsic& call) {
  Access access = call.rootMethod().has(Trait::ChangesCurrentThread)
                      ? kCurrentThread
                      : immutableAt(MemoryType::RawRef, kCurrentThread.offset);
  return call.b.load(access, call.graph.thread(), nullptr, {classes.Thread, false, true});
}

Expansion currentCarrierThread(Intrinsic& call) {
  return call.b.load(kCarrierThread, call.graph.thread(), nullptr, {classes.Thread, false, true});
}

Expansion setCurrentThread(Intrinsic& call) {
  call.b.store(kCurrentThread, call.graph.thread(), nullptr, call[1]);
  return nullptr;
}

Expansion scopedValueCache(Intrinsic& call) {
  return call.b.load(kScopedValueCache, call.graph.thread(), nullptr, {classes.ObjectArray, true, false});
}

Expansion setScopedValueCache(Intrinsic& call) {
  call.b.store(kScopedValueCache, call.graph.thread(), nullptr, call[0]);
  return nullptr;
}

Expansion pin(Intrinsic& call) {
  Node* thread = call.graph.thread();
  call.b.store(kPins, thread, nullptr, call.b.binary(Op::Add, call.b.load(kPins, thread), 1));
  return nullptr;
}

Expansion unpin(Intrinsic& call) {
  Node* thread = call.graph.thread();
  Node* pins = call.b.load(kPins, thread);
  Block* isNotPinned = call.b.continueIf({Cond::Ne, pins, call.graph.i64(0)}, 1);
  call.b.store(kPins, thread, nullptr, call.b.binary(Op::Sub, pins, 1));
  return call.orElseCall(nullptr, {isNotPinned});
}

// Thread.onSpinWait is a fence, so that a loop which spins on a plain field reads it again in each turn.
Expansion onSpinWait(Intrinsic& call) {
  call.b.fence(FenceKind::SpinWait);
  return nullptr;
}

Expansion nothing(Intrinsic& /*call*/) { return nullptr; }

constexpr Intrinsic::Row kRows[] = {
    {"java/lang/Thread", "currentThread", "", currentThread},
    {"java/lang/Thread", "currentCarrierThread", "", currentCarrierThread},
    {"java/lang/Thread", "setCurrentThread", "", setCurrentThread},
    {"java/lang/Thread", "scopedValueCache", "", scopedValueCache},
    {"java/lang/Thread", "setScopedValueCache", "", setScopedValueCache},
    {"java/lang/Thread", "onSpinWait", "", onSpinWait},
    {"jdk/internal/vm/Continuation", "pin", "", pin},
    {"jdk/internal/vm/Continuation", "unpin", "", unpin},
    {"java/lang/VirtualThread", "notifyJvmtiStart", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiEnd", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiMount", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiUnmount", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiHideFrames", "", nothing},
    {"java/lang/VirtualThread", "notifyJvmtiDisableSuspend", "", nothing},
};

}  // namespace

std::span<const Intrinsic::Row> threadIntrinsics() { return kRows; }

}  // namespace moka::jit
