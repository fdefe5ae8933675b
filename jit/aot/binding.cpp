#include "jit/aot/binding.h"

#include <algorithm>

#include "jit/aot/own_library.h"
#include "jit/frontend/facts.h"
#include "runtime/code/pointer_cells.h"
#include "runtime/code/stubs.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/link/box_cache.h"
#include "runtime/link/constants.h"
#include "runtime/link/loader.h"
#include "runtime/link/resolution.h"
#include "runtime/link/site.h"
#include "runtime/object/heap.h"
#include "runtime/object/profile.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit::aot {
namespace {

using Kind = SavedFact::Kind;

constexpr Miss kDamaged{"its record is damaged", {}, true};
constexpr Miss kOtherObject{"a constant is another object"};
constexpr Miss kOtherHierarchy{"other subclasses are linked"};

template <typename T>
bool hasDuplicates(std::vector<T> items) {
  std::ranges::sort(items);
  return std::ranges::adjacent_find(items) != items.end();
}

// An array may be shorter in this run. The fingerprint decides the size of anything else.
bool reaches(Object* object, int64_t offset) {
  Class* klass = object->klass();
  return !klass->isArray() || offset < Object::kElementsOffset + (int64_t{object->length()} << klass->elementShift);
}

}  // namespace

Binding::Binding(Thread& self, const Needs& needs, Method& method)
    : self_(self),
      needs_(needs),
      root_(method),
      lineage_(2 * needs.classes.size()),
      classes_(needs.classes.size()),
      methods_(needs.methods.size()),
      slots_(needs.objects.size()) {}

std::string_view Binding::nameOf(Index klass) const {
  if (klass >= classes_.size()) return {};
  std::string_view names(needs_.names.data(), needs_.names.size());
  return names.substr(std::min<size_t>(needs_.classes[klass].nameStart, names.size()),
                      needs_.classes[klass].nameLength);
}

Bound<> Binding::bind(Index index, Class* klass) {
  if (index >= classes_.size()) return kDamaged;
  if (classes_[index] == klass) return {};
  const SavedClass& saved = needs_.classes[index];
  if (fingerprintOf(klass) != saved.fingerprint)
    return Miss{"{} has changed, or another class is in its place", nameOf(index)};
  if (!isOriginal(klass)) return Miss{"{} has been redefined", nameOf(index), true};
  auto state = static_cast<ClassState>(saved.leastState);
  if (state != ClassState::Loaded && !klass->isLinked()) return Miss{"{} is not linked", nameOf(index)};
  if (state == ClassState::Initialized && !klass->isInitialized()) return Miss{"{} is not initialised", nameOf(index)};
  if (classes_[index] != nullptr || !lineage_.add(klass))
    return Miss{"{} or a supertype is loaded twice", nameOf(index)};
  CompilationScope::keep(classes_[index] = klass);
  return klass->isArray() ? bind(saved.element, klass->element.get()) : Bound<>();
}

Bound<Class*> Binding::classAt(Index index) {
  if (index >= classes_.size()) return kDamaged;
  if (classes_[index] != nullptr) return classes_[index];
  const SavedClass& saved = needs_.classes[index];
  Class* klass = lineage_.find(saved.fingerprint);
  if (saved.element < index) {
    Result<Class*> array = arrayClassOf(self_, MOKA_TRY(classAt(saved.element)));
    klass = array ? array.value() : nullptr;
  } else if (klass == nullptr) {
    std::vector<Class*> twins = classesWith(saved.fingerprint, root_.holder->loader);
    if (!twins.empty()) klass = twins[std::min<size_t>(saved.twin, twins.size() - 1)];
  }
  if (klass == nullptr) return Miss{"{} is not loaded, or has changed", nameOf(index)};
  MOKA_TRY(bind(index, klass));
  return klass;
}

Bound<> Binding::bind(Index index, Method* method) {
  if (index == kNone && method == nullptr) return {};
  if (index >= methods_.size()) return kDamaged;
  SavedMethod saved = needs_.methods[index];
  Miss isOther{"a call leads to another method than that of {}", nameOf(saved.holder)};
  if (method == nullptr) return isOther;
  MOKA_TRY(bind(saved.holder, method->holder.get()));
  bool fits = saved.index == kNone ? method->kind >= MethodKind::InvokeBasic : indexOf(*method) == saved.index;
  if (!fits || (methods_[index] != nullptr && methods_[index] != method)) return isOther;
  methods_[index] = method;
  return {};
}

Bound<Method*> Binding::methodAt(Index index) {
  if (index >= methods_.size()) return kDamaged;
  if (methods_[index] != nullptr) return methods_[index];
  Class* holder = MOKA_TRY(classAt(needs_.methods[index].holder));
  if (needs_.methods[index].index >= holder->methods.size()) return kDamaged;
  return methods_[index] = &holder->methods[needs_.methods[index].index];
}

// Reaches no safepoint.
Bound<> Binding::bind(Index index, Object* object, Object** permanentSlot) {
  if (index == kNone || object == nullptr) return index == kNone && object == nullptr ? Bound<>() : kOtherObject;
  if (index >= slots_.size()) return kDamaged;
  if (slots_[index] != nullptr) return *slots_[index] == object ? Bound<>() : kOtherObject;
  MOKA_TRY(bind(needs_.objects[index].klass, object->klass()));
  if (object->klass() == classes.Class) {
    MOKA_TRY(bind(needs_.objects[index].mirrored, classOfMirror(object)));
    permanentSlot = classOfMirror(object)->mirrorSlot;
  }
  slots_[index] = permanentSlot != nullptr ? permanentSlot : CompilationScope::keep(object);
  return {};
}

Bound<Object**> Binding::objectAt(Index index) {
  if (index >= slots_.size()) return kDamaged;
  if (slots_[index] == nullptr) slots_[index] = MOKA_TRY(classAt(needs_.objects[index].mirrored))->mirrorSlot;
  return slots_[index];
}

Bound<> Binding::checkInMethod(const SavedFact& fact, Method& method) {
  auto index = static_cast<int>(fact.index);
  if (fact.kind == Kind::Site) {
    prepareMethod(method);
    Site& site = siteAt(method, index);
    if (site.state == SiteState::Unlinked && !linkSite(self_, method, index))
      return Miss{"the program has not yet used {} from there", nameOf(fact.klass)};
    MOKA_TRY(bind(fact.klass, site.klass.get()));
    MOKA_TRY(bind(fact.method, site.method.get()));
    return site.method != nullptr ? bind(fact.object, Handle(site.root).get(), site.root) : Bound<>();
  }
  if (fact.kind == Kind::PoolClass) {
    Result<Class*> klass = resolveClass(self_, *method.version, index);
    return klass ? bind(fact.klass, klass.value())
                 : Miss{"the program has not yet used {} from there", nameOf(fact.klass)};
  }
  Result<Value> constant = resolveConstant(self_, *method.version, index);
  if (!constant) return Miss{"a constant of {} is not resolved", method.holder->name};
  if (fact.kind == Kind::PoolObject)
    return bind(fact.object, constant.value().asHandle().get(), constant.value().asHandle().slot());
  return constant.value().asLong() == fact.bits ? Bound<>()
                                                : Miss{"a constant of {} has another value", method.holder->name, true};
}

Bound<> Binding::checkTargets(const SavedFact& fact, Method& method) {
  Class* context = MOKA_TRY(classAt(fact.klass));
  if (fact.kind == Kind::UniqueTarget) {
    Method* target = uniqueTarget(context, &method);
    if (target == nullptr) return kOtherHierarchy;
    assumptions.push_back(
        {.kind = Assumption::Kind::UniqueTarget, .context = context, .method = &method, .target = target});
    return bind(fact.method, target);
  }
  // A target that comes between the checks of the count and of its members fails the assumption.
  Method* member = fact.kind == Kind::KnownTarget ? MOKA_TRY(methodAt(fact.method)) : nullptr;
  auto [targets, assumption] = allTargets(context, &method);
  if (member == nullptr) assumptions.push_back(assumption);
  bool holds = member != nullptr ? std::ranges::count(targets, member) != 0 : std::ssize(targets) == fact.index;
  return holds ? Bound<>() : kOtherHierarchy;
}

Bound<> Binding::checkInClass(const SavedFact& fact, Class& klass) {
  if (fact.kind == Kind::Boxes) return bind(fact.object, BoxCache::of(&klass).boxes);
  Result<Class*> named = findClass(self_, *klass.loader, nameOf(fact.klass));
  if (!named || named.value() == nullptr) return Miss{"a loader has not yet been asked for {}", nameOf(fact.klass)};
  return bind(fact.klass, named.value());
}

Bound<> Binding::checkInObject(const SavedFact& fact, Object** slot) {
  if (fact.kind == Kind::CallSiteTarget) {
    assumptions.push_back({.kind = Assumption::Kind::CallSiteTarget,
                           .callSite = slot,
                           .callSiteTarget = MOKA_TRY(objectAt(fact.object))});
    usedSlots_.insert(usedSlots_.end(), {slot, assumptions.back().callSiteTarget});
    return {};
  }
  if (fact.kind == Kind::HandleTarget) return bind(fact.method, methodOfHandle(*slot));
  if (fact.kind == Kind::MemberTarget) return bind(fact.method, methodOfMember(*slot));

  SavedObject holder = needs_.objects[fact.subject];
  Miss differs{"a constant in {} has another value", nameOf(holder.mirrored != kNone ? holder.mirrored : holder.klass),
               true, fact.field};
  if (!reaches(*slot, fact.index)) return differs;
  if (fact.kind == Kind::Reference) return bind(fact.object, heap::load(*slot, fact.index));
  int64_t bits = readBits((*slot)->address(fact.index), static_cast<MemoryType>(fact.type));
  if (bits == fact.bits) return {};
  differs.isFinal = bits != 0;  // A stable field may not be set yet.
  return differs;
}

Bound<> Binding::check(const SavedFact& fact) {
  HandleScope scope(self_);
  switch (fact.kind) {
    case Kind::Site:
    case Kind::PoolClass:
    case Kind::PoolObject:
    case Kind::PoolNumber: return checkInMethod(fact, *MOKA_TRY(methodAt(fact.subject)));
    case Kind::UniqueTarget:
    case Kind::TargetCount:
    case Kind::KnownTarget: return checkTargets(fact, *MOKA_TRY(methodAt(fact.subject)));
    case Kind::ClassName:
    case Kind::Boxes: return checkInClass(fact, *MOKA_TRY(classAt(fact.subject)));
    case Kind::Number:
    case Kind::Reference:
    case Kind::HandleTarget:
    case Kind::MemberTarget:
    case Kind::CallSiteTarget: return checkInObject(fact, MOKA_TRY(objectAt(fact.subject)));
  }
  return kDamaged;
}

Bound<> Binding::checkObjectsDiffer() const {
  NoSafepointScope still;
  std::vector<Object*> objects(slots_.size());
  std::ranges::transform(slots_, objects.begin(), [](Object** slot) { return *slot; });
  return hasDuplicates(std::move(objects)) ? Miss{"two constants are now one object"} : Bound<>();
}

Bound<> Binding::check() {
  QuietScope quiet(self_);
  MOKA_TRY(bind(0, &root_));
  for (const SavedFact& fact : needs_.facts) MOKA_TRY(check(fact));
  for (Index i = 0; i < classes_.size(); i++) MOKA_TRY(classAt(i));
  for (Index i = 0; i < slots_.size(); i++) MOKA_TRY(objectAt(i));
  if (hasDuplicates(classes_)) return Miss{"two classes that were alike are now one"};
  for (Index index : needs_.bodies) {
    Method& body = *MOKA_TRY(methodAt(index));
    CompilationScope::use(body);
    if (body.kind == MethodKind::Bytecode) prepareMethod(body);
  }
  return checkObjectsDiffer();
}

Bound<const void*> Binding::addressOf(SavedAddress address, const uint8_t* start, std::span<void* const> counters) {
  using enum SavedAddress::Kind;
  auto method = [&] { return methodAt(address.subject); };
  switch (address.kind) {
    case Start: return start;
    case Class: return MOKA_TRY(classAt(address.subject));
    case Method: return MOKA_TRY(method());
    case Site: return &siteAt(*MOKA_TRY(method()), static_cast<int>(address.offset));
    case Version: return MOKA_TRY(method())->version.get();
    case Profile: return reinterpret_cast<char*>(&MethodProfile::of(*MOKA_TRY(method()))) + address.offset;
    case Object: return usedSlots_.emplace_back(MOKA_TRY(objectAt(address.subject)));
    case Counter: return address.subject < counters.size() ? Bound<const void*>(counters[address.subject]) : kDamaged;
    case Stub:
      return runtimeStubFor({std::bit_cast<RuntimeFunction>(own_library::at(address.offset)), address.subject != 0});
    case Cell: return pointerCellFor(own_library::at(address.offset));
    case RecordStore: return stubs.recordStore;
    case NativeCell:
      if (void* function = MOKA_TRY(method())->jniFunction) return pointerCellFor(function);
      return Miss{"a native method has not been called"};
  }
  return kDamaged;
}

Bound<> Binding::relocate(SavedCode& saved, uint8_t* start, std::span<void* const> counters, CompiledMethod& code) {
  std::vector<uint32_t> targets;
  for (SavedAddress address : saved.addresses)
    targets.push_back(lowAddress(MOKA_TRY(addressOf(address, start, counters))));
  for (Relocation relocation : std::exchange(saved.image.relocations, {})) {
    if (relocation.target >= targets.size() || relocation.offset + sizeof(uint32_t) > saved.bytes.size())
      return kDamaged;
    shift(saved.bytes, relocation, targets[relocation.target], lowAddress(start));
  }

  Bound<> outcome;
  auto take = [&](auto found) {
    if (!found) outcome = found.error();
    return found.value();
  };
  auto indexIn = [](const void* pointer) { return lowAddress(pointer); };
  forEachPointer(
      saved.image, [&](Class*& klass) { klass = take(classAt(indexIn(klass))); },
      [&](Method*& method) { method = indexIn(method) != kNone ? take(methodAt(indexIn(method))) : nullptr; },
      [&](uint64_t& slot) { slot = lowAddress(usedSlots_.emplace_back(take(objectAt(slot)))); });
  MOKA_TRY(outcome);

  std::ranges::copy(saved.bytes, start);
  code.image = std::move(saved.image);
  code.image.start = start;
  code.image.size = saved.bytes.size();
  code.osrLockCount = saved.osrLockCount;
  std::ranges::sort(usedSlots_);
  for (Object** slot : std::vector(code.references.objects)) {
    if (!std::ranges::binary_search(usedSlots_, slot)) CompilationScope::drop(slot);
  }
  return {};
}

}  // namespace moka::jit::aot
