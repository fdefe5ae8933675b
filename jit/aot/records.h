// The three kinds of record for compiled code. None holds an address. A record names a class, a method or
// an object by its index in one of the tables of its Needs, and a later run binds those to its own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jit/aot/fingerprints.h"
#include "jit/aot/record_stream.h"
#include "jit/ir/ops.h"
#include "runtime/code/code_image.h"

namespace moka::jit::aot {

using Index = uint32_t;
inline constexpr Index kNone = UINT32_MAX;

struct SavedClass {
  Fingerprint fingerprint;
  Index element;       // For an array. It comes earlier in the table.
  uint32_t nameStart;  // In Needs::names. Only a ClassName fact and the log use the name.
  uint16_t nameLength;
  uint16_t twin;        // Its place in classesWith(), which is the best guess if no fact says which twin is meant.
  uint32_t leastState;  // A ClassState: Loaded, Linked or Initialized.
};

struct SavedMethod {
  Index holder;
  uint32_t index;  // In Class::methods. kNone for a primitive of java.lang.invoke, which only a site can lead to.
};

struct SavedObject {
  Index klass;
  Index mirrored;  // The class whose mirror it is, if any.
};

// A Fact or an Assumption. Checking one binds those of `klass`, `method` and `object` that it yields.
struct SavedFact {
  // Each comment gives the subject, and then what the fact says.
  enum class Kind : uint16_t {
    Site,            // A method. Its site at `index` has `klass`, and for a call `method` and the appendix `object`.
    PoolClass,       // A method. Entry `index` of its pool is `klass`,
    PoolObject,      // or `object`,
    PoolNumber,      // or `bits`.
    ClassName,       // A class. Its loader knows `klass` by name.
    Number,          // An object. It has `bits` of this `type` at the offset `index`,
    Reference,       // or `object`.
    HandleTarget,    // A MethodHandle. It calls `method`.
    MemberTarget,    // A MemberName. It names `method`.
    Boxes,           // A class. Its boxes are in `object`.
    UniqueTarget,    // A method. For all subtypes of `klass` it selects `method`.
    TargetCount,     // A method. For the subtypes of `klass` it selects `index` methods,
    KnownTarget,     // of which one is `method`.
    CallSiteTarget,  // A CallSite. Its target stays `object`.
  };

  int64_t bits = 0;
  int64_t index = 0;
  Index subject = kNone;
  Index klass = kNone;
  Index method = kNone;
  Index object = kNone;
  uint32_t field = 0;  // As in Fact.
  Kind kind = Kind::Site;
  uint16_t type = 0;  // A MemoryType.
};

// What must be true of a run for a piece of code to be right in it. It is a record apart from the code, because it is
// often read in vain. The first method is the one that was compiled.
struct Needs {
  std::vector<SavedClass> classes;
  std::vector<char> names;
  std::vector<SavedMethod> methods;
  std::vector<SavedObject> objects;
  std::vector<SavedFact> facts;  // In the order in which they were learnt, so that most subjects are bound in time.
  std::vector<Index> bodies;     // The methods of CodeReferences::bodies.

  static auto members(auto& it) { return std::tie(it.classes, it.names, it.methods, it.objects, it.facts, it.bodies); }
};

// The target of a relocation.
struct SavedAddress {
  enum class Kind : uint32_t {
    Start,        // The code's own.
    Class,        // The class `subject`.
    Method,       // The method `subject`,
    Site,         // its site at the bci `offset`,
    Version,      // its ClassVersion,
    Profile,      // the bytes at `offset` in its profile,
    NativeCell,   // or the pointer cell of its JNI function.
    Object,       // A root slot for the object `subject`.
    Counter,      // Number `subject` of SavedCode::counters.
    Stub,         // The runtime stub of the function at `offset` in libjvm.so. It has a result if `subject` is 1.
    Cell,         // The pointer cell for `offset` in libjvm.so.
    RecordStore,  // Stubs::recordStore.
  };

  Kind kind;
  Index subject = 0;
  uint32_t offset = 0;
};

struct SavedCounter {
  int32_t bci;
  int32_t lockCount;
};

struct SavedCode {
  // The image holds indices in place of pointers: see forEachPointer(). The target of a relocation is an index into
  // `addresses`, and its four bytes of code are as if that address and the code's start were 0.
  CodeImage image;
  std::vector<uint8_t> bytes;
  std::vector<SavedAddress> addresses;
  std::vector<SavedCounter> counters;
  CodeEstimate estimate;
  int32_t osrLockCount = 0;

  static auto members(auto& it) {
    auto& image = it.image;
    return std::tie(it.bytes, it.addresses, it.counters, it.estimate, it.osrLockCount, image.entryOffset,
                    image.objectStackBytes, image.sites, image.scopes, image.values, image.recipes, image.recipeFields,
                    image.roots, image.constants, image.nullChecks, image.traps, image.relocations);
  }
};

struct SavedProfile {
  struct Types {
    Fingerprint classes[2];
    uint32_t counts[2];  // 0 for an empty row.
    uint32_t others;
    uint32_t nulls;
    uint64_t index;  // In MethodProfile::allTypes.
  };
  struct Failure {
    uint16_t bci;
    uint16_t reason;
  };

  Fingerprint holder;
  uint32_t invocations = 0;
  std::vector<uint32_t> counts;
  std::vector<Types> types;
  std::vector<Failure> failures;
  std::vector<uint32_t> unsteadyFields;  // For the method's own compilations: see VmOracle.
  CodeEstimate estimate;

  static auto members(auto& it) {
    return std::tie(it.holder, it.invocations, it.counts, it.types, it.failures, it.unsteadyFields, it.estimate);
  }
};

// Where a running VM and a record differ in an image. Each function gets a reference to the pointer, which a record
// uses as an index, or for an object to the address of its root slot.
void forEachPointer(CodeImage& image, auto visitClass, auto visitMethod, auto visitObject) {
  for (ObjectRecipe& recipe : image.recipes) visitClass(recipe.klass);
  for (Scope& scope : image.scopes) visitMethod(scope.method);
  for (TrapSite& trap : image.traps) visitMethod(trap.method);
  std::vector<bool> isObject(image.constants.size());
  for (Location value : image.values) {
    if (value.kind() == Location::Kind::Constant && value.isReference()) isObject.at(value.payload()) = true;
  }
  for (size_t i = 0; i < isObject.size(); i++) {
    if (isObject[i]) visitObject(image.constants[i]);
  }
}

// Changes the bytes of a relocation as if its target had moved by `targetMove`, and the code by `codeMove`.
void shift(std::span<uint8_t> code, Relocation relocation, uint32_t targetMove, uint32_t codeMove);

}  // namespace moka::jit::aot
