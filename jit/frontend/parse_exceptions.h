// Checks that throw, calls that may throw, and the search for a handler.
//
// Exceptions are compiled only where one has been seen. Elsewhere a failed check traps, and a call that throws into a
// frame with a handler or a lock deoptimises it; the interpreter then records the exception for the next compilation.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

// Builds a check that Java requires, such as a bounds check. If it has never failed it is a guard, and otherwise a
// branch to the stub `raise`, which throws. Returns the proof, for a Refine.
Node* require(MethodParser& parser, Condition condition, TrapReason reason, CodeAddress raise,
              std::initializer_list<Node*> arguments = {});
// Checks the object for null, and returns it refined as not null.
Node* nullCheck(MethodParser& parser, Node* object);

// What a node at the present bytecode does with an exception whose handlers are not compiled.
OnException onRareException(const MethodParser& parser);
// Calls a stub that may throw. A deoptimised frame executes the present bytecode again.
Node* callRuntime(MethodParser& parser, CodeAddress stub, Type type, std::initializer_list<Node*> arguments);
// Appends a call, and the path to its handlers if it has been seen to throw.
Node* addCall(MethodParser& parser, Node* call);

// Throws an exception at the present bytecode. While a debugger watches exceptions, that goes through the unwinder.
void throwException(MethodParser& parser, Node* exception);
// Passes on an exception that has been thrown: sends the path to each handler that may catch it at the present
// bytecode, and otherwise adds it to the method's exits. The frame's slots stay as they were.
void dispatchException(MethodParser& parser, Node* exception);
// For the method being compiled: joins the paths that leave it with an exception, and throws that.
void throwToCaller(MethodParser& parser);

}  // namespace moka::jit
