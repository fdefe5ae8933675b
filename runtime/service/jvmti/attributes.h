// Reads the attributes that classes, fields and methods have in common, for an agent.
#pragma once

#include "runtime/bytecode/constant_pool.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {

// A copy of the text at an index of the pool, or null if the index names none.
inline char* copyOfText(AgentMemory& memory, const ClassVersion& version, int index) {
  return version.pool->tag(index) == PoolTag::Utf8 ? memory.copy(version.pool->utf8(index)) : nullptr;
}

// The same for an attribute such as Signature, which holds only that index. It is null if the attribute is absent.
inline char* copyOfText(AgentMemory& memory, const ClassVersion& version, Bytes attribute) {
  return copyOfText(memory, version, ByteReader(attribute).u2());
}

// Old class files mark a synthetic member with an attribute, and later ones with a flag.
inline bool isSynthetic(uint16_t flags, Bytes attribute) {
  return (flags & access::kSynthetic) != 0 || attribute.data() != nullptr;
}

}  // namespace moka::jvmti
