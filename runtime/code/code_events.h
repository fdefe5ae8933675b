// What happens to generated code, for profilers. The compilers' own view of it is in jit/policy/compiler_events.h.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/event.h"
#include "runtime/code/compiled_method.h"

namespace moka {

struct CompilationReport {
  Method& method;
  int id;
  int level;
  bool isOsr;
  int64_t startNanos;          // As log::uptimeNanos().
  const CompiledMethod* code;  // Null if the compiler gave up, or its code was out of date at once.
};

// Generated code that belongs to no method. It is never freed.
struct GeneratedStub {
  std::string name;
  const uint8_t* start;
  size_t bytes;
};

std::vector<GeneratedStub> stubsSoFar();

namespace events {

// Announced on the compiler's thread, which is Running.
inline constinit Event<Thread&, const CompilationReport&> compilationEnded;

// A speculation has failed in the thread's youngest frame. The text names its kind.
inline constinit Event<Thread&, const CompiledMethod&, const TrapSite&, std::string_view> speculationFailed;

inline constinit Event<const WorldStopped&, const CompiledMethod&> codeIsBeingFreed;

// Any thread may announce it, and may hold a mutex of the rank Stubs.
inline constinit Event<const GeneratedStub&> stubGenerated;

}  // namespace events
}  // namespace moka
