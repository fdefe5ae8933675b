// What a back end produces: machine code, and all that the runtime needs to know about its frames. The collector,
// the unwinder, stack traces and the deoptimiser read only this. Plain data, so that the LLVM module can fill it.
//
// A site is a call at which a frame can be stopped: see ReturnPoint.
//
// Invariant: at every site, the frame pointer points to the frame's link to its caller, and the stack pointer has the
// same value throughout the method.
#pragma once

#include <cstdint>
#include <vector>

namespace moka {

struct Class;
struct Method;
struct Object;

// Where a value is while its frame is stopped at a site. Eight bytes are always read, and a narrower value is in the
// first of them.
class Location {
 public:
  enum class Kind : uint8_t {
    Dead,
    Stack,     // At the frame pointer plus the payload.
    Register,  // Numbered as in calling_convention.h. Only at a runtime call.
    Small,     // The payload itself, sign-extended. Null is Small 0.
    Constant,  // CodeImage::constants[payload]: bits, or for a reference the address of its root slot.
    Virtual,   // The site's ObjectRecipe whose id is the payload.
  };

  Location() = default;
  Location(Kind kind, int32_t payload, bool isReference)
      : bits_(static_cast<uint32_t>(payload) << 4 | uint32_t{isReference} << 3 | static_cast<uint32_t>(kind)) {}

  static bool fitsPayload(int64_t value) { return value >= -(1 << 27) && value < (1 << 27); }

  Kind kind() const { return static_cast<Kind>(bits_ & 7); }
  bool isReference() const { return (bits_ & 8) != 0; }
  int32_t payload() const { return static_cast<int32_t>(bits_) >> 4; }
  auto operator<=>(const Location&) const = default;

 private:
  uint32_t bits_ = 0;
};

// A live pointer that the collector must update. `derived` points into the object that `base` refers to, and for a
// plain reference the two are the same. A site may list a location more than once.
struct RootLocation {
  Location base;
  Location derived;
};

// The bci of a method that has received its arguments, but has not run a bytecode or taken its lock if it is
// synchronized.
inline constexpr int32_t kMethodEntryBci = -1;

// The state of one Java frame at a site. A site has a chain of scopes, one for each inlined method. A scope's values
// are in CodeImage::values from `firstValue`, with one Location for each slot: its locals, its operand stack, and then
// its locks, oldest first and including a synchronized method's own. A calling scope is at its invoke bytecode, with
// the arguments already popped.
struct Scope {
  static constexpr int32_t kNone = -1;

  Method* method;
  int32_t bci;
  int32_t caller;  // An index into CodeImage::scopes, or kNone.
  uint32_t firstValue;
  uint16_t localCount;  // The locals from this index on are dead.
  uint16_t stackCount;
  uint16_t lockCount;
  uint16_t elidedLocks;  // Bit i: lock i is not really held, and deoptimisation takes it.
  // An index into CodeImage::recipes, or kNone. An innermost scope lists the recipes of its callers too.
  int32_t firstRecipe;
};

// What a variable really holds where escape analysis may have removed its object: null, the removed object, or an
// object that exists. This can depend on the path that was taken, so it is a run-time value.
enum class Presence : uint8_t { Null, Virtual, Existing };

// The values of ObjectRecipe::length for an object that is not an array.
inline constexpr int32_t kInstanceLength = -1;
inline constexpr int32_t kBoxLength = -2;  // A box, which must be rebuilt as valueOf() would give it.

// Describes an object that escape analysis removed, and that deoptimisation must build. Its values in CodeImage::values
// follow those of its scope, or of the previous recipe. They are a Presence, the reference to use unless the Presence
// is Virtual, and then one value for each listed field. All other fields are zero.
struct ObjectRecipe {
  static constexpr int kFirstField = 2;

  Class* klass;
  int32_t id;
  int32_t length;
  uint32_t firstField;  // An index into CodeImage::recipeFields.
  uint16_t fieldCount;
  bool isLast;  // This is the last recipe of its scope.
  uint8_t unused = 0;
};

struct RecipeField {
  uint32_t offset : 28;
  uint32_t size : 4;  // In bytes; 0 for a reference.
};

// How the innermost scope goes on in the interpreter. With an exception pending, it throws that at its bci instead.
enum class Resume : uint8_t {
  Reexecute,
  AfterCall,  // The bytecode is an invoke. Its arguments are popped, and its result is in the result register.
  Never,      // The call always throws, or the frame is not to be deoptimised here. The scope serves stack traces.
};

// A call that may safepoint or throw.
struct ReturnPoint {
  static constexpr int32_t kNoHandler = -1;   // An exception pops the frame, which holds no lock.
  static constexpr int32_t kDeoptimize = -2;  // An exception is handled by the interpreter.

  uint32_t returnOffset;
  int32_t handler;  // The offset of a landing pad, which finds the exception in Thread::pendingException.
  int32_t scope;    // The innermost. Scope::kNone only for a throw of an existing exception with kNoHandler.
  uint32_t firstRoot;
  uint16_t rootCount;  // Every reference that the code or the scopes use later must be among the roots.
  Resume resume;
  bool exceptionRecorded = false;  // Set by the unwinder once it has noted an exception here in the profile.
};

// An implicit null check: an instruction that faults if its reference is null, and the code to continue at then.
struct NullCheck {
  uint32_t faultOffset;
  uint32_t handlerOffset;
};

// The call to the trap stub at a ReturnPoint, and the speculation whose failure leads there.
struct TrapSite {
  uint32_t returnOffset;
  uint16_t bci;
  uint16_t reason;
  Method* method;
};

// Four bytes of the code whose value depends on an address: that of something of the VM's, or the code's own start.
struct Relocation {
  uint32_t offset : 31;
  uint32_t isRelative : 1;  // The bytes hold a distance, and so also depend on where the code lies.
  uint32_t target;
};

struct CodeImage {
  uint8_t* start = nullptr;  // From code_cache::allocate. Offsets count from here.
  uint32_t size = 0;
  uint32_t entryOffset = 0;
  // How much of the thread's object stack a frame holds. It is the same at every site.
  uint32_t objectStackBytes = 0;

  std::vector<ReturnPoint> sites;  // In any order.
  std::vector<Scope> scopes;
  std::vector<Location> values;
  std::vector<ObjectRecipe> recipes;
  std::vector<RecipeField> recipeFields;
  std::vector<RootLocation> roots;
  std::vector<uint64_t> constants;
  std::vector<NullCheck> nullChecks;
  std::vector<TrapSite> traps;  // In any order.

  // With these the code can be saved for another run. They are dropped before it is installed.
  std::vector<Relocation> relocations;
  bool hasAllRelocations = true;
};

}  // namespace moka
