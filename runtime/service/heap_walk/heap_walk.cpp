#include "runtime/service/heap_walk/heap_walk.h"

#include "runtime/code/compiled_method.h"
#include "runtime/code/debugged_frames.h"
#include "runtime/code/object_stack.h"
#include "runtime/code/stack_chunk.h"
#include "runtime/exec/debugging/virtual_frames.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/threads.h"

namespace moka::heap_walk {
namespace {

// Gathers the slots that hold an object.
struct Slots final : RootVisitor {
  void visit(Object** slot) override {
    if (*slot != nullptr) found.push_back(slot);
  }
  std::vector<Object**> found;
};

// This and addCompiledFrame() return the number of Java frames that the physical one stands for.
int32_t addInterpretedFrame(const Frame& frame, Object* thread, int32_t depth, std::vector<Root>& roots) {
  InterpreterFrame& state = frame.interpreted();
  if (state.method == nullptr) return 0;
  Slots slots;
  frame.visitRoots(slots);
  RootKind kind = state.method->isNative() ? RootKind::JniLocal : RootKind::Frame;
  for (Object** slot : slots.found) {
    auto index = static_cast<int32_t>(&state.local(0).ref - slot);
    roots.push_back({kind, *slot, thread, depth, state.method, state.bci(), index});
  }
  return 1;
}

// The references among a scope's locals and operands, as the frame or else a debugger's copy of it has them.
void addVariables(const Frame& frame, const SavedFrame* saved, const Scope& scope, Root root,
                  std::vector<Root>& roots) {
  int32_t localCount = saved != nullptr ? scope.method->maxLocals : scope.localCount;
  for (int32_t i = 0; i < localCount + scope.stackCount; i++) {
    if (saved != nullptr) {
      SavedSlot slot = saved->at(&scope)[i];
      root.object = slot.isReference ? slot.value.ref : nullptr;
    } else {
      Location location = frame.code().image.values[scope.firstValue + i];
      root.object = location.isReference() ? frame.read(location).ref : nullptr;
    }
    root.slot = i < localCount ? i : scope.method->maxLocals + i - localCount;
    if (root.object != nullptr) roots.push_back(root);
  }
}

int32_t addCompiledFrame(const Frame& frame, const SavedFrame* saved, Object* thread, int32_t depth,
                         std::vector<Root>& roots) {
  const CodeImage& image = frame.code().image;
  size_t firstRoot = roots.size();
  Root root{RootKind::Frame, nullptr, thread, depth, frame.code().method};
  int32_t scopes = 0;
  for (int32_t index = frame.site().scope; index != Scope::kNone; index = image.scopes[index].caller) {
    const Scope& scope = image.scopes[index];
    root = {RootKind::Frame, nullptr, thread, depth + scopes++, scope.method, std::max(scope.bci, 0)};
    addVariables(frame, saved, scope, root, roots);
  }
  std::unordered_set<Object*> inVariables;
  for (const Root& variable : std::span(roots).subspan(firstRoot)) inVariables.insert(variable.object);
  // What no variable names is put down to the outermost method, whose code this is.
  Slots slots;
  frame.visitRoots(slots);
  root.slot = -1;
  for (Object** slot : slots.found) {
    root.object = *slot;
    if (inVariables.insert(root.object).second) roots.push_back(root);
  }
  return scopes;
}

// Adds what a thread's frames hold, from `frame` up to the one that `end` links to.
void addStack(Object* thread, Frame frame, const FrameLink* end, bool isFrozen, std::vector<Root>& roots) {
  for (int32_t depth = 0; !frame.atEnd() && frame.calleeLink() != end; frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Interpreted) depth += addInterpretedFrame(frame, thread, depth, roots);
    if (frame.kind() == Frame::Kind::Compiled)
      depth += addCompiledFrame(frame, isFrozen ? nullptr : DebuggedFrames::findSaved(frame), thread, depth, roots);
  }
}

void addThread(Thread& thread, std::vector<Root>& roots) {
  Slots handles;
  thread.handles.visit(handles);
  handles.visit(&thread.pendingException);
  handles.visit(&thread.requests.stopException);
  if (thread.debug.frames != nullptr) {
    for (SavedSlot& slot : thread.debug.frames->request.values) {
      if (slot.isReference) handles.visit(&slot.value.ref);
    }
  }
  if (thread.javaThread == nullptr) {
    for (Object** slot : handles.found) roots.push_back({RootKind::Other, *slot});
    return;
  }
  Object* mounted = debugging::mountedOn(thread);
  Object* running = mounted != nullptr ? mounted : thread.javaThread;
  roots.push_back({RootKind::Thread, running, running});
  JavaFrames top = JavaFrames::ofCurrentThread(thread);
  for (Object** slot : handles.found) {
    roots.push_back({RootKind::JniLocal, *slot, running, top.atEnd() ? -1 : 0, top.atEnd() ? nullptr : top.method()});
  }
  FrameLink* carrierFrames = mounted != nullptr ? thread.stack.virtualThreadEntry()->anchor : nullptr;
  addStack(running, Frame::top(thread), carrierFrames, false, roots);
  if (mounted == nullptr) return;
  roots.push_back({RootKind::Thread, thread.javaThread, thread.javaThread});
  addStack(thread.javaThread, Frame(thread, carrierFrames), nullptr, false, roots);
}

void addRootSets(const WorldStopped& world, std::vector<Root>& roots) {
  Slots classData;
  for (ClassGroup* group : ClassGroup::all(world)) {
    if (!group->mayUnload) group->roots.visit(world, classData);
  }
  std::unordered_set<Object**> isClassData(classData.found.begin(), classData.found.end());
  Slots all;
  RootSet::visitAll(world, Strength::Strong, false, all);
  for (Object** slot : all.found) {
    RootKind kind = jni::globalReferences().contains(slot) ? RootKind::JniGlobal : RootKind::Other;
    if (isClassData.contains(slot)) {
      Class* mirrored = (*slot)->klass()->kind == ClassKind::Mirror ? classOfMirror(*slot) : nullptr;
      bool isBootClass = mirrored != nullptr && mirrored->mirror().slot() == slot && mirrored->loader->isBoot();
      kind = isBootClass ? RootKind::BootClass : RootKind::ClassData;
    }
    roots.push_back({kind, *slot});
  }
}

}  // namespace

std::vector<Object*> findUnmountedThreads(const WorldStopped& world) {
  std::vector<Object*> found;
  if (!jdk.hasVirtualThreads) return found;
  collector->forEachObject(world, [&](Object* object) {
    if (java_thread::isVirtual(object) && debugging::frozenFramesOf(object) != nullptr) found.push_back(object);
  });
  return found;
}

std::vector<Root> findRoots(const WorldStopped& world, std::span<Object* const> unmounted) {
  collector->prepareForWalk(world);
  std::vector<Root> roots;
  for (Thread* thread : threads::all(world)) addThread(*thread, roots);
  for (FrozenFrames frozen; Object * thread : unmounted) {
    frozen.read(debugging::frozenFramesOf(thread));
    roots.push_back({RootKind::Thread, thread, thread});
    addStack(thread, frozen.top(), nullptr, true, roots);
  }
  for (const auto& [thread, locked] : locking::heldByEachThread(world)) {
    for (Object* object : locked) roots.push_back({RootKind::Monitor, object});
  }
  addRootSets(world, roots);
  return roots;
}

void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) {
  collector->forEachObject(world, visit);
  for (Thread* thread : threads::all(world)) {
    for (Object* object : object_stack::objectsOf(*thread)) visit(object);
  }
}

}  // namespace moka::heap_walk
