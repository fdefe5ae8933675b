// What the runtime needs from the interpreter, which fills this in when it is generated.
#pragma once

#include "runtime/object/method.h"

namespace moka {

struct InterpreterEntries {
  CodeAddress start;
  CodeAddress end;

  // Points both entry cells at the interpreter.
  void (*resetEntries)(Method& method);
  // The adapter that takes an interpreted caller to the method's compiledEntry.
  CodeAddress (*toCompiled)(const Method& method);

  // Places to go on in the frame at rbp, from its bcp and sp.
  CodeAddress catchException;  // Pushes the pending exception first.
  CodeAddress beginMethod;     // bcp is null, and a synchronized method has not locked.
  CodeAddress reexecute;
  CodeAddress rethrow;
  CodeAddress afterCall[2];  // After an invoke of three bytes, and of five.

  // For InterpreterFrame::resultTable.
  uint32_t resultTables[kBasicTypeCount];

  bool contains(CodeAddress pc) const { return pc >= start && pc < end; }
};

inline InterpreterEntries interpreter;

}  // namespace moka
