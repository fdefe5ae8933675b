#include "jit/aot/description.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <unordered_set>

#include "jit/aot/own_library.h"
#include "runtime/base/problem.h"
#include "runtime/base/rules.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/code/pointer_cells.h"
#include "runtime/code/stubs.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/link/site.h"
#include "runtime/object/profile.h"
#include "runtime/object/well_known.h"

namespace moka::jit::aot {
namespace {

using Kind = SavedFact::Kind;
using FactBits = std::array<uint64_t, sizeof(SavedFact) / sizeof(uint64_t)>;

template <typename T>
bool holds(std::span<T> items, const void* address) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(items.data()) < items.size_bytes();
}

// Fills the tables of a Needs.
class NeedsBuilder {
 public:
  explicit NeedsBuilder(Method& root) : loader_(root.holder->loader) { indexOf(&root); }

  Needs needs;
  Checked<> outcome;  // A problem does not stop the work, but the records are then not used.
  std::vector<Class*> classes;
  std::vector<Method*> methods;

  // A class must be as far on in a later run as it is now. That covers every state that the compiler can have seen.
  Index indexOf(Class* klass) {
    if (auto known = indices_.find(klass); known != indices_.end()) return known->second;
    if (!isOriginal(klass)) outcome = problem("{} has been redefined", klass->externalName());
    if (!lineage_.add(klass)) outcome = problem("{} or a supertype comes from two loaders", klass->externalName());
    Fingerprint fingerprint = fingerprintOf(klass);
    std::vector<Class*> twins = classesWith(fingerprint, loader_);
    ClassState state = klass->isInitialized() ? ClassState::Initialized
                       : klass->isLinked()    ? ClassState::Linked
                                              : ClassState::Loaded;
    std::string_view name = klass->name.substr(0, klass->isHidden ? klass->name.rfind('+') : klass->name.size());
    Index element = klass->isArray() ? indexOf(klass->element.get()) : kNone;
    needs.classes.push_back(
        {fingerprint, element, static_cast<uint32_t>(needs.names.size()), static_cast<uint16_t>(name.size()),
         static_cast<uint16_t>(std::ranges::find(twins, klass) - twins.begin()), static_cast<uint32_t>(state)});
    needs.names.insert(needs.names.end(), name.begin(), name.end());
    classes.push_back(klass);
    return indices_[klass] = needs.classes.size() - 1;
  }

  Index indexOf(Method* method) {
    if (method == nullptr) return kNone;
    if (auto known = indices_.find(method); known != indices_.end()) return known->second;
    bool isMember = holds(method->holder->methods, method);
    if (!isMember && method->kind < MethodKind::InvokeBasic)
      outcome = problem("{} is in no class file", method->shortName());
    needs.methods.push_back(
        {indexOf(method->holder.get()), isMember ? static_cast<uint32_t>(aot::indexOf(*method)) : kNone});
    methods.push_back(method);
    return indices_[method] = needs.methods.size() - 1;
  }

  // For an object that a fact yields.
  Index addObjectIn(Object** slot) {
    Object* object = slot != nullptr ? *slot : nullptr;
    if (object == nullptr) return kNone;
    if (auto known = indices_.find(object); known != indices_.end()) return known->second;
    needs.objects.push_back(
        {indexOf(object->klass()), object->klass() == moka::classes.Class ? indexOf(classOfMirror(object)) : kNone});
    return indices_[object] = needs.objects.size() - 1;
  }

  // For an object that is used. An earlier fact must lead to it, unless it is a mirror.
  Index indexOfObjectIn(Object** slot) {
    if (!indices_.contains(*slot) && (*slot)->klass() != moka::classes.Class)
      outcome = problem("it holds a {} that the VM has made", (*slot)->klass()->externalName());
    return addObjectIn(slot);
  }

  void add(const Fact& fact) {
    auto ofMethod = [&](Kind kind) {
      return SavedFact{.index = fact.index, .subject = indexOf(fact.method), .kind = kind};
    };
    auto ofHolder = [&](Kind kind) {
      return SavedFact{.index = fact.index, .subject = indexOfObjectIn(fact.holder), .kind = kind};
    };
    SavedFact saved;
    switch (fact.kind) {
      case Fact::Kind::Site: return addSiteUnlessImplied(*fact.method, static_cast<int>(fact.index));
      case Fact::Kind::SeenClass: indexOf(fact.klass); return;
      case Fact::Kind::PoolClass: saved = ofMethod(Kind::PoolClass); break;
      case Fact::Kind::PoolObject: saved = ofMethod(Kind::PoolObject); break;
      case Fact::Kind::PoolNumber: saved = ofMethod(Kind::PoolNumber); break;
      case Fact::Kind::ClassName: saved = {.subject = indexOf(fact.namer), .kind = Kind::ClassName}; break;
      case Fact::Kind::Number: saved = ofHolder(Kind::Number); break;
      case Fact::Kind::Reference: saved = ofHolder(Kind::Reference); break;
      case Fact::Kind::HandleTarget: saved = ofHolder(Kind::HandleTarget); break;
      case Fact::Kind::MemberTarget: saved = ofHolder(Kind::MemberTarget); break;
      case Fact::Kind::Boxes: saved = {.subject = indexOf(fact.klass), .kind = Kind::Boxes}; break;
    }
    if (fact.klass != nullptr) saved.klass = indexOf(fact.klass);
    saved.method = indexOf(fact.method);
    saved.object = addObjectIn(fact.object);
    saved.bits = fact.bits;
    saved.type = static_cast<uint16_t>(fact.type);
    saved.field = fact.field;
    append(saved);
  }

  void add(const Assumption& it) {
    switch (it.kind) {
      case Assumption::Kind::UniqueTarget:
        return append({.subject = indexOf(it.method),
                       .klass = indexOf(it.context),
                       .method = indexOf(it.target),
                       .kind = Kind::UniqueTarget});
      case Assumption::Kind::UniqueConcrete: outcome = Problem{"it assumes that a class has one subclass"}; return;
      case Assumption::Kind::CallSiteTarget:
        return append({.subject = indexOfObjectIn(it.callSite),
                       .object = indexOfObjectIn(it.callSiteTarget),
                       .kind = Kind::CallSiteTarget});
      case Assumption::Kind::KnownTargets: return addKnownTargets(it);
    }
  }

  // For a site that the code reads as it runs, and which must therefore be linked even if another implies its result.
  void requireSite(const Site& site, Method& method) {
    if (impliedSites_.erase(&site) != 0) addSite(method, site.bci);
  }

 private:
  // The same opcode with the same entry of the pool links in the same way, unless the JDK links it.
  void addSiteUnlessImplied(Method& method, int bci) {
    const Site& site = siteAt(method, bci);
    Instruction instruction(method.code(), bci);
    bool isLinkedByJdk =
        instruction.opcode() == Bytecode::invokedynamic || (site.method != nullptr && site.root != nullptr);
    if (isLinkedByJdk || poolUses_.emplace(&method.pool(), instruction.poolIndex(), instruction.opcode()).second)
      return addSite(method, bci);
    impliedSites_.insert(&site);
  }

  void addSite(Method& method, int bci) {
    const Site& site = siteAt(method, bci);
    append({.index = bci,
            .subject = indexOf(&method),
            .klass = indexOf(site.klass.get()),
            .method = indexOf(site.method.get()),
            .object = site.method != nullptr ? addObjectIn(site.root) : kNone,
            .kind = Kind::Site});
  }

  void addKnownTargets(const Assumption& assumption) {
    auto [targets, now] = allTargets(assumption.context, assumption.method);
    if (now.stamp != assumption.stamp) outcome = Problem{"a call has got another target"};
    Index method = indexOf(assumption.method);
    Index context = indexOf(assumption.context);
    append({.index = std::ssize(targets), .subject = method, .klass = context, .kind = Kind::TargetCount});
    for (Method* target : targets)
      append({.subject = method, .klass = context, .method = indexOf(target), .kind = Kind::KnownTarget});
  }

  void append(const SavedFact& fact) {
    if (listed_.insert(std::bit_cast<FactBits>(fact)).second) needs.facts.push_back(fact);
  }

  const Loader* loader_;
  Lineage lineage_;
  std::unordered_map<const void*, Index> indices_;  // Of classes, methods and objects.
  std::set<FactBits> listed_;
  std::set<std::tuple<ConstantPool*, int, Bytecode>> poolUses_;
  std::unordered_set<const Site*> impliedSites_;
};

// Says what each address in the code stands for.
class AddressNamer {
 public:
  AddressNamer(NeedsBuilder& builder, const Compilation& compilation, const CompiledMethod& code,
               std::span<const void* const> counters)
      : builder_(builder), code_(code) {
    known_[code.image.start] = {Start};
    known_[stubs.recordStore] = {RecordStore};
    for (Index i = 0; i < counters.size(); i++) known_[counters[i]] = {Counter, i};
    for (auto [address, node] : compilation.graph.addresses()) {
      if (node->refType.klass != nullptr) known_[address] = {Class, builder.indexOf(node->refType.klass)};
    }
    for (Index i = 0; i < builder.methods.size(); i++) known_[builder.methods[i]] = {Method, i};
    for (moka::Object** slot : compilation.oracle.rootSlots()) slots_.insert(slot);
  }

  std::optional<SavedAddress> nameOf(void* address) {
    if (auto known = known_.find(address); known != known_.end()) return known->second;
    if (slots_.contains(address))
      return SavedAddress{Object, builder_.indexOfObjectIn(static_cast<moka::Object**>(address))};
    if (isPointerCell(address)) return nameOfCell(*static_cast<void**>(address));
    if (std::optional<RuntimeCallee> callee = calleeOfRuntimeStub(static_cast<CodeAddress>(address))) {
      return SavedAddress{Stub, callee->hasResult,
                          own_library::offsetOf(reinterpret_cast<void*>(callee->function)).value_or(0)};
    }
    std::optional<SavedAddress> part = nameOfPartOfBody(address);
    return part ? part : nameOfSelectedMethod(address);
  }

 private:
  using enum SavedAddress::Kind;

  std::optional<SavedAddress> nameOfCell(void* pointer) {
    if (std::optional<uint32_t> offset = own_library::offsetOf(pointer)) return SavedAddress{Cell, 0, *offset};
    for (moka::Method* body : code_.references.bodies) {
      if (body->jniFunction == pointer) return SavedAddress{NativeCell, builder_.indexOf(body)};
    }
    return std::nullopt;
  }

  std::optional<SavedAddress> nameOfPartOfBody(void* address) {
    for (moka::Method* body : code_.references.bodies) {
      if (address == body->version.get()) return SavedAddress{Version, builder_.indexOf(body)};
      if (holds(std::span(body->sites.get(), body->siteCount), address)) {
        builder_.requireSite(*static_cast<moka::Site*>(address), *body);
        return SavedAddress{Site, builder_.indexOf(body), static_cast<moka::Site*>(address)->bci};
      }
      MethodProfile* profile = body->profile;
      if (profile != nullptr && address >= profile && address < profile->allCounts.data() + profile->allCounts.size())
        return SavedAddress{Profile, builder_.indexOf(body), lowAddress(address) - lowAddress(profile)};
    }
    return std::nullopt;
  }

  // A method that no fact names was selected for a class that one names.
  std::optional<SavedAddress> nameOfSelectedMethod(void* address) {
    auto declaresIt = [&](const moka::Class* klass) { return holds(klass->methods, address); };
    auto hasIt = [&](const moka::Class* klass) {
      for (const moka::Class* type = klass; type != nullptr; type = type->super) {
        if (declaresIt(type)) return true;
      }
      return std::ranges::any_of(klass->hashedSupertypes, declaresIt);
    };
    if (std::ranges::none_of(builder_.classes, hasIt)) return std::nullopt;
    return SavedAddress{Method, builder_.indexOf(static_cast<moka::Method*>(address))};
  }

  NeedsBuilder& builder_;
  const CompiledMethod& code_;
  std::unordered_map<const void*, SavedAddress> known_;
  std::set<const void*> slots_;
};

Checked<> takeOutAddresses(SavedCode& saved, uint32_t start, AddressNamer& namer) {
  std::unordered_map<uint32_t, Index> indices;
  for (Relocation& relocation : saved.image.relocations) {
    auto [entry, isNew] = indices.try_emplace(relocation.target, saved.addresses.size());
    if (isNew) {
      std::optional<SavedAddress> name = namer.nameOf(reinterpret_cast<void*>(uintptr_t{relocation.target}));
      if (!name) return Problem{"it holds the address of something that the VM has made"};
      saved.addresses.push_back(*name);
    }
    shift(saved.bytes, relocation, -relocation.target, -start);
    relocation.target = entry->second;
  }
  return {};
}

}  // namespace

Checked<Description> describe(const Compilation& compilation, const CompiledMethod& code,
                              std::span<const void* const> counters) {
  if (!code.image.hasAllRelocations) return Problem{"the back end could not list its addresses"};
  NoSafepointScope still;
  NeedsBuilder builder(*code.method);
  for (const Fact& fact : compilation.oracle.facts) builder.add(fact);
  for (const Assumption& assumption : compilation.oracle.assumptions) builder.add(assumption);
  std::set<Index> bodies;
  for (Method* body : code.references.bodies) bodies.insert(builder.indexOf(body));
  builder.needs.bodies.assign(bodies.begin(), bodies.end());

  SavedCode saved;
  saved.image = code.image;
  saved.bytes.assign(code.image.start, code.image.start + code.image.size);
  saved.osrLockCount = code.osrLockCount;
  auto replaceByIndex = [&]<typename T>(T*& pointer) {
    pointer = reinterpret_cast<T*>(uintptr_t{builder.indexOf(pointer)});
  };
  forEachPointer(saved.image, replaceByIndex, replaceByIndex,
                 [&](uint64_t& slot) { slot = builder.indexOfObjectIn(reinterpret_cast<Object**>(slot)); });
  AddressNamer namer(builder, compilation, code, counters);
  MOKA_TRY(takeOutAddresses(saved, lowAddress(code.image.start), namer));
  MOKA_TRY(builder.outcome);
  return Description{std::move(builder.needs), std::move(saved)};
}

}  // namespace moka::jit::aot
