#include "runtime/code/code_references.h"

#include <algorithm>

#include "runtime/base/mutex.h"
#include "runtime/object/class_group.h"

namespace moka {
namespace {

Mutex mutex{LockRank::Tables};
std::vector<CodeReferences*> compilations;
thread_local CodeReferences* current = nullptr;

RootSet& codeRoots() {
  static RootSet set(Strength::Owned);
  return set;
}

void keepGroup(ClassGroup* group) {
  if (current == nullptr || !group->mayUnload) return;
  if (std::ranges::find(current->groups, group) == current->groups.end()) current->groups.push_back(group);
}

}  // namespace

CodeReferences::~CodeReferences() {
  for (Object** slot : objects) codeRoots().release(slot);
}

CompilationScope::CompilationScope(CodeReferences& references) {
  std::lock_guard lock(mutex);
  compilations.push_back(current = &references);
}

CompilationScope::~CompilationScope() {
  if (isTracing) collectorHooks->keepLoaded(*current);
  std::lock_guard lock(mutex);
  std::erase(compilations, std::exchange(current, nullptr));
}

void CompilationScope::keep(Class* klass) { keepGroup(klass->group); }

void CompilationScope::use(Method& body) {
  if (current == nullptr) return;
  keepGroup(&body.group());
  current->bodies.emplace_back(&body);
}

Object** CompilationScope::keep(Object* object) {
  keep(object->klass()->kind == ClassKind::Mirror ? classOfMirror(object) : object->klass());
  return current->objects.emplace_back(codeRoots().add(object));
}

void CompilationScope::drop(Object** slot) {
  std::erase(current->objects, slot);
  codeRoots().release(slot);
}

std::vector<CodeReferences*> CompilationScope::inProgress() {
  std::lock_guard lock(mutex);
  return compilations;
}

}  // namespace moka
