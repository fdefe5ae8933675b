// Compares a class's new class file with what the class has.
#pragma once

#include "runtime/classfile/parser.h"
#include "runtime/link/redefinition.h"

namespace moka {

// Fails if the file changes anything that a redefinition must leave alone.
Result<void, RedefinitionFault> checkSameShape(const Class& klass, const ParsedClass& parsed);

// Apart from `native`: an agent may turn a native method into one with code, and the other way round.
bool haveSameModifiers(const Method& first, const Method& second);

// Whether two bodies have the same bytecodes and handlers, apart from where their constants lie in their pools.
bool areEquivalent(const Method& first, const Method& second);

}  // namespace moka
