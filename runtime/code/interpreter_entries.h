// What the runtime needs from the interpreter, which fills this in when it is generated.
#pragma once

#include "runtime/object/method.h"

namespace moka {

struct InterpreterEntries {
  CodeAddress start;
  CodeAddress end;

  // Points both entry cells at the interpreter.
  void (*resetEntries)(Method& method);
  // Points those of a JNI method at code that calls its C function directly.
  void (*compileJniEntries)(Method& method);
  // The adapter that takes an interpreted caller to the method's compiledEntry.
  CodeAddress (*toCompiled)(const Method& method);
  // Sets whether the interpreter looks at each bytecode's stops and at its thread's DebugState. The world must be
  // stopped to turn that off.
  void (*watchBytecodes)(bool isOn);

  // Addresses at which execution can resume in the current interpreted frame, using the bcp and sp that are saved in
  // it.
  CodeAddress catchException;  // Pushes the pending exception, and runs the handler at bcp.
  CodeAddress beginMethod;     // Starts the method: bcp is null, and a synchronized method has yet to lock.
  CodeAddress reexecute;
  CodeAddress rethrow;
  CodeAddress afterCall[2];  // After an invoke of three bytes, and of five.

  // The values for InterpreterFrame::resultTable, by the type of the call's result.
  uint32_t resultTables[kBasicTypeCount];

  bool contains(CodeAddress pc) const { return pc >= start && pc < end; }
};

inline InterpreterEntries interpreter;

}  // namespace moka
