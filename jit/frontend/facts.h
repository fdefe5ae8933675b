// What a compilation has learnt from the running VM that another run might answer differently. Code is right in any run
// in which its classes are the same, and these facts and its assumptions hold: see jit/aot.
//
// Invariant: whatever the frontend reads from a site, a pool, a loader or an object, and builds on, it lists here.
// Profiles and failures need no fact, because the code checks what it takes from them. Nor does an answer such as "not
// linked yet", because the code then links or traps when it runs.
#pragma once

#include <vector>

#include "jit/ir/ops.h"
#include "runtime/object/method.h"

namespace moka::jit {

struct Fact {
  enum class Kind : uint8_t {
    Site,          // The site of `method` at the bci `index` is linked as it is now.
    PoolClass,     // Entry `index` of the pool of `method` is `klass`.
    PoolObject,    // That entry is `object`.
    PoolNumber,    // That entry, a dynamic constant, is `bits`.
    ClassName,     // To the loader of `namer`, the name of `klass` means that class.
    Number,        // `holder` has `bits` of this `type` at the offset `index`.
    Reference,     // `holder` has `object` there.
    HandleTarget,  // methodOfHandle(holder) is `method`.
    MemberTarget,  // methodOfMember(holder) is `method`.
    Boxes,         // `object` is the cache of the boxes of `klass`.
    SeenClass,     // A profile has seen `klass`. Where no such class is loaded, the code is for another program.
  };

  Kind kind;
  MemoryType type = MemoryType::I32;
  int64_t index = 0;
  Method* method = nullptr;
  Class* klass = nullptr;
  Class* namer = nullptr;
  Object** holder = nullptr;  // Root slots, which last as long as the compilation. For null, `object` is nullptr.
  Object** object = nullptr;
  int64_t bits = 0;
  uint32_t field = 0;  // The keyOf() the field that a Number was read from or through, or 0.
};

using Facts = std::vector<Fact>;

// A number for the field that is the same in every run. Fields may share one.
uint32_t keyOf(const Field& field);

// The readers that the compiler and the checking of facts share. None reaches a safepoint.
int64_t readBits(const void* address, MemoryType type);
Method* methodOfMember(Object* memberName);  // Null for null, or if it is not resolved.
Method* methodOfHandle(Object* methodHandle);

}  // namespace moka::jit
