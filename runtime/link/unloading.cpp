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

ClassTracer::ClassTracer(const WorldStopped& world) : world_(world) {
  for (ClassGroup* group : ClassGroup::all(world)) group->isReached = !group->mayUnload;
  for (ClassGroup* group : ClassGroup::all(world)) {
    if (group->pins > 0) reach(group);
    if (!group->mayUnload) reachVersionsOf(group);
  }
  for (CompiledMethod* code : installedCode(world)) code->mayHaveFrozenFrames = false;  // Until trace() finds one.
  findRunningCode(world);
  for (CompiledMethod* code : installedCode(world)) {
    if (code->hasFrames) reach(code->references);
  }
  for (CodeReferences* references : CompilationScope::inProgress()) reach(*references);
  for (Thread* thread : threads::all(world)) {
    for (JavaFrames frames(*thread); !frames.atEnd(); frames.next()) reach(&frames.method()->group());
  }
}

void ClassTracer::reach(ClassGroup* group) {
  if (std::exchange(group->isReached, true)) return;
  newGroups_.push_back(group);
  reachVersionsOf(group);
}

void ClassTracer::reachVersionsOf(ClassGroup* group) {
  for (ClassGroup* current : group->versionGroups) reach(current);
}

void ClassTracer::reach(const CodeReferences& references) {
  for (ClassGroup* group : references.groups) reach(group);
  newSlots_.insert(newSlots_.end(), references.objects.begin(), references.objects.end());
}

void ClassTracer::reachFramesOf(Object* chunk) {
  frozen_.read(chunk);
  for (Frame frame = frozen_.top(); !frame.atEnd(); frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Interpreted && frame.interpreted().method != nullptr) {
      reach(&frame.interpreted().method->group());
    } else if (frame.kind() == Frame::Kind::Compiled && !frame.code().mayHaveFrozenFrames) {
      frame.code().mayHaveFrozenFrames = frame.code().hasFrames = true;
      reach(frame.code().references);
      for (const Scope& scope : frame.code().image.scopes) reach(&scope.method->group());
    }
  }
}

bool ClassTracer::trace(Object* object) {
  Class* klass = object->klass();
  reach(klass->group);
  if (klass->kind == ClassKind::Mirror) {
    reach(classOfMirror(object)->group);
  } else if (klass->isSubtypeOf(classes.Throwable)) {
    for (NoSafepointScope still; const TraceFrame& frame : backtraceOf(object, still)) reach(&frame.method->group());
  } else if (klass == classes.MemberName) {
    if (Method* body = methodOfMemberName(object)) reach(&body->group());
  } else if (klass == classes.ResolvedMethodName) {
    if (auto* body = object->at<Method*>(offsets.ResolvedMethodName_vmtarget)) reach(&body->group());
  } else if (klass == classes.StackChunk) {
    reachFramesOf(object);
  } else if (klass->isSubtypeOf(classes.ClassLoader)) {
    if (auto* loader = object->at<Loader*>(offsets.ClassLoader_vmLoader)) reach(loader);
  } else {
    return true;
  }
  return false;
}

void ClassTracer::visitNewRoots(RootVisitor& visitor) {
  for (ClassGroup* group : std::exchange(newGroups_, {})) group->roots.visit(world_, visitor);
  for (Object** slot : std::exchange(newSlots_, {})) visitor.visit(slot);
}

void ClassTracer::finish(IsMarked isMarked, const void* marks) {
  for (CompiledMethod* code : installedCode(world_)) {
    const CodeReferences& references = code->references;
    if (!std::ranges::all_of(references.groups, &ClassGroup::isReached) ||
        !std::ranges::all_of(references.objects, [&](Object** slot) { return isMarked(marks, *slot); })) {
      code->isInvalid = true;
      invalidationCount++;
    }
  }
  freeObsoleteCode(world_);
  std::vector<ClassGroup*> unreached = ClassGroup::all(world_);
  std::erase_if(unreached, [](ClassGroup* group) { return group->isReached; });
  if (!unreached.empty()) unload(world_, unreached);
  metaspace::afterUnloading();
}

size_t unloadedClassCount() { return unloadedClasses; }

}  // namespace moka
