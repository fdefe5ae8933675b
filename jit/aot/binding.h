// Checks whether saved code is right in this run, and gives it this run's addresses. description.h does the reverse.
//
// The binding of classes and objects is one to one, because the compilers fold comparisons between them. Binding loads
// and initialises nothing, and runs no Java code.
#pragma once

#include "jit/aot/records.h"
#include "runtime/base/result.h"
#include "runtime/code/compiled_method.h"

namespace moka::jit::aot {

// Why saved code cannot be used.
struct Miss {
  const char* reason = "";     // {} in it stands for the name.
  std::string_view name = {};  // Of a class. It points into the Needs.
  bool isFinal = false;        // Otherwise the code may fit once the program has come further.
  uint32_t unsteadyField = 0;  // The key of the field, if a constant had another value.
};

template <typename T = void>
using Bound = Result<T, Miss>;

// Use one inside a CompilationScope, which keeps what it binds alive. It may reach safepoints.
class Binding {
 public:
  Binding(Thread& self, const Needs& needs, Method& method);

  // Binds all classes, methods and objects, and checks the facts. The assumptions are left for installCode().
  Bound<> check();
  std::vector<Assumption> assumptions;

  // After that, moves the saved code to `start` and gives it its image. Also drops the root slots that it does not use.
  Bound<> relocate(SavedCode& saved, uint8_t* start, std::span<void* const> counters, CompiledMethod& code);

 private:
  // These return what is bound already, or else look for it.
  Bound<Class*> classAt(Index index);
  Bound<Method*> methodAt(Index index);
  Bound<Object**> objectAt(Index index);

  Bound<> bind(Index index, Class* klass);
  Bound<> bind(Index index, Method* method);
  Bound<> bind(Index index, Object* object, Object** permanentSlot = nullptr);

  Bound<> check(const SavedFact& fact);
  Bound<> checkInMethod(const SavedFact& fact, Method& method);
  Bound<> checkInClass(const SavedFact& fact, Class& klass);
  Bound<> checkInObject(const SavedFact& fact, Object** slot);
  Bound<> checkTargets(const SavedFact& fact, Method& method);
  Bound<> checkObjectsDiffer() const;
  Bound<const void*> addressOf(SavedAddress address, const uint8_t* start, std::span<void* const> counters);
  std::string_view nameOf(Index klass) const;

  Thread& self_;
  const Needs& needs_;
  Method& root_;
  Lineage lineage_;
  std::vector<Class*> classes_;
  std::vector<Method*> methods_;
  std::vector<Object**> slots_;
  std::vector<Object**> usedSlots_;
};

}  // namespace moka::jit::aot
