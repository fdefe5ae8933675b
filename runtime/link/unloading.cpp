#include "runtime/link/unloading.h"

#include <algorithm>

#include "runtime/base/counters.h"
#include "runtime/base/log.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/code_sweeper.h"
#include "runtime/code/frame.h"
#include "runtime/code/invalidation_count.h"
#include "runtime/link/loader.h"
#include "runtime/link/metaspace.h"
#include "runtime/object/backtrace.h"
#include "runtime/object/events.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

std::atomic<size_t> unloadedClasses = 0;

// Null if it names a field, or is not resolved.
Method* methodOfMemberName(Object* member) {
  constexpr int32_t kIsMethodOrConstructor = 0x30000;
  bool isMethod = (member->at<int32_t>(offsets.MemberName_flags) & kIsMethodOrConstructor) != 0;
  return isMethod ? member->at<Method*>(offsets.MemberName_vmtarget) : nullptr;
}

// Null for a frame that runs no method.
Method* outermostMethodOf(const Frame& frame) {
  if (frame.kind() == Frame::Kind::Compiled) return frame.code().method;
  return frame.kind() == Frame::Kind::Interpreted ? frame.interpreted().method : nullptr;
}

bool areAllReached(const CodeReferences& references) {
  return std::ranges::all_of(references.groups, [](const ClassGroup* group) { return group->isReached.load(); });
}

void unload(const WorldStopped& world, std::span<ClassGroup* const> groups) {
  std::vector<Class*> dead;
  for (ClassGroup* group : groups) std::ranges::copy(group->classes(world), std::back_inserter(dead));
  std::vector<ClassVersion*> deadVersions;
  for (Class* klass : dead) {
    if (klass->original != nullptr) deadVersions.push_back(klass->original);
  }
  for (ClassGroup* group : groups) {
    if (group->version != nullptr) deadVersions.push_back(group->version);
  }
  events::classesUnloading.announce(world, {dead, deadVersions});
  for (Class* klass : dead) {
    if (klass->pool == nullptr) continue;
    if (log::enabled(log::Tag::ClassUnload)) {
      log::info(log::Tag::ClassUnload, "unloading class {} {:#018x}", klass->externalName(), lowAddress(klass));
    }
    unloadedClasses++;
  }
  for (ClassVersion* version : deadVersions) {
    for (Method& method : version->methods) delete method.cachedLiveness.load();
  }
  size_t metadataBytes = Arena::totalBytes();
  ClassGroup::deleteUnreached(world);
  counters::unloadedBytes.add(static_cast<int64_t>(metadataBytes - Arena::totalBytes()));
  Arena::returnFreePages();
}

}  // namespace

ClassTracer::ClassTracer(const WorldStopped& world) {
  CompiledMethod::latestMarking++;
  for (ClassGroup* group : ClassGroup::all(world)) {
    if (group->mayUnload) unloadable_.emplace_back(group)->isReached.store(false, std::memory_order_relaxed);
  }
  for (ClassGroup* group : ClassGroup::all(world)) {
    if (group->pins > 0) reach(group);
    if (!group->mayUnload) reachVersionsOf(group);
  }
  traceCompilations(world);
}

void ClassTracer::reach(ClassGroup* group) {
  if (group->isReached) return;
  group->isReached = hasNewRoots_ = hasReachedGroups_ = true;
  newGroups_.push_back(group);
  reachVersionsOf(group);
}

void ClassTracer::reachVersionsOf(ClassGroup* group) {
  for (ClassGroup* current : group->versionGroups) reach(current);
}

void ClassTracer::reach(const CodeReferences& references) {
  for (ClassGroup* group : references.groups) reach(group);
  newSlots_.insert(newSlots_.end(), references.objects.begin(), references.objects.end());
  if (!newSlots_.empty()) hasNewRoots_ = true;
}

void ClassTracer::keep(ClassGroup& group) {
  if (group.isReached) return;
  std::lock_guard lock(mutex_);
  reach(&group);
}

void ClassTracer::keep(const CodeReferences& references) {
  std::lock_guard lock(mutex_);
  reach(references);
}

void ClassTracer::keepAll() {
  for (ClassGroup* group : unloadable_) keep(*group);
}

void ClassTracer::traceCompilations(const WorldStopped& /*world*/) {
  for (CodeReferences* references : CompilationScope::inProgress()) keep(*references);
}

void ClassTracer::traceRunningCode(const WorldStopped& world) {
  CompiledMethod::finishedMarking = CompiledMethod::latestMarking;  // No frame is frozen until trace() finds it.
  findRunningCode(world);
  for (CompiledMethod* code : installedCode(world)) {
    if (code->hasFrames) keep(code->references);
  }
  for (Thread* thread : threads::all(world)) {
    for (JavaFrames frames(*thread); !frames.atEnd(); frames.next()) keep(frames.method()->group());
  }
}

void ClassTracer::traceFramesOf(Thread& thread) {
  for (Frame frame = Frame::top(thread); !frame.atEnd(); frame = frame.caller()) {
    if (Method* method = outermostMethodOf(frame)) keep(method->group());
  }
}

// The stamp lets a thread that is about to change the frames see that no other thread will read them.
void ClassTracer::traceFramesIn(Object* stackChunk) {
  auto& stamp = stackChunk->at<std::atomic<uint32_t>>(offsets.StackChunk_size);
  uint32_t marking = CompiledMethod::latestMarking;
  if (stamp == marking) return;
  std::lock_guard lock(mutex_);
  if (stamp == marking) return;
  frozen_.read(stackChunk);
  for (Frame frame = frozen_.top(); !frame.atEnd(); frame = frame.caller()) {
    if (Method* method = outermostMethodOf(frame)) reach(&method->group());
    if (frame.kind() != Frame::Kind::Compiled || frame.code().frozenInMarking.exchange(marking) == marking) continue;
    frame.code().hasFrames = true;
    reach(frame.code().references);
    for (const Scope& scope : frame.code().image.scopes) reach(&scope.method->group());
  }
  stamp = marking;
}

bool ClassTracer::trace(Object* object) {
  Class* klass = object->klass();
  keep(*klass->group);
  if (klass->kind == ClassKind::Mirror) {
    keep(*classOfMirror(object)->group);
  } else if (klass->isSubtypeOf(classes.Throwable)) {
    for (NoSafepointScope still; const TraceFrame& frame : backtraceOf(object, still)) keep(frame.method->group());
  } else if (klass == classes.MemberName) {
    if (Method* body = methodOfMemberName(object)) keep(body->group());
  } else if (klass == classes.ResolvedMethodName) {
    if (auto* body = object->at<Method*>(offsets.ResolvedMethodName_vmtarget)) keep(body->group());
  } else if (klass == classes.StackChunk) {
    traceFramesIn(object);
  } else if (klass->isSubtypeOf(classes.ClassLoader)) {
    if (auto* loader = object->at<Loader*>(offsets.ClassLoader_vmLoader)) keep(*loader);
  } else {
    return true;
  }
  return false;
}

bool ClassTracer::traceCallableCode(std::vector<CompiledMethod*>* doomed) {
  bool hasFound = false;
  hasReachedGroups_ = false;
  forEachInstalledCode([&](CompiledMethod& code) {
    if (code.tracedInMarking == CompiledMethod::latestMarking || !code.method->group().isReached) return;
    if (!areAllReached(code.references)) {
      if (doomed == nullptr) return;
      doomed->push_back(&code);
    }
    code.tracedInMarking = CompiledMethod::latestMarking;
    hasFound = true;
    keep(code.references);
  });
  return hasFound;
}

std::vector<Object*> ClassTracer::takeNewRoots() {
  constexpr size_t kMostGroups = 64;
  constexpr size_t kMostSlots = 4096;
  std::vector<ClassGroup*> groups;
  std::vector<Object*> roots;
  {
    std::lock_guard lock(mutex_);
    for (; !newGroups_.empty() && groups.size() < kMostGroups; newGroups_.pop_back())
      groups.push_back(newGroups_.back());
    for (; !newSlots_.empty() && roots.size() < kMostSlots; newSlots_.pop_back()) {
      if (Object* constant = *newSlots_.back()) roots.push_back(constant);
    }
    hasNewRoots_ = !newGroups_.empty() || !newSlots_.empty();
  }
  for (ClassGroup* group : groups) std::ranges::copy(group->roots.contents(), std::back_inserter(roots));
  return roots;
}

ClassTracer::Unreached ClassTracer::countUnreached() const {
  Unreached count;
  for (ClassGroup* group : unloadable_) {
    if (group->isReached) continue;
    count.groups++;
    if (dynamic_cast<Loader*>(group) != nullptr) count.loaders++;
  }
  return count;
}

void ClassTracer::finishWithoutUnloading(const WorldStopped& /*world*/) {
  CompiledMethod::finishedMarking = CompiledMethod::latestMarking;
  metaspace::afterUnloading();
}

void ClassTracer::finish(const WorldStopped& world, const std::function<bool(const Object*)>& isLive) {
  if (std::exchange(CompiledMethod::finishedMarking, CompiledMethod::latestMarking) != CompiledMethod::latestMarking)
    findRunningCode(world);
  for (CompiledMethod* code : installedCode(world)) {
    const CodeReferences& references = code->references;
    if (!areAllReached(references) ||
        !std::ranges::all_of(references.objects, [&](Object** slot) { return isLive(*slot); })) {
      code->isInvalid = true;
      invalidationCount++;
    }
  }
  freeObsoleteCode(world);
  std::erase_if(unloadable_, [](ClassGroup* group) { return group->isReached.load(); });
  if (!unloadable_.empty()) unload(world, std::exchange(unloadable_, {}));
  metaspace::afterUnloading();
}

size_t unloadedClassCount() { return unloadedClasses; }

}  // namespace moka
