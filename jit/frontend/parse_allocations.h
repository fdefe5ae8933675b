// The bytecodes that make objects and arrays, and the nodes that intrinsics make them with.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

Node* newInstance(MethodParser& parser, Class* klass);
// The length is known not to be negative.
Node* newArray(MethodParser& parser, Node* klass, BasicType element, Node* length);
// What a box class's valueOf() returns, or nullptr if that method is better parsed.
Node* newBox(MethodParser& parser, Class* klass, Node* value);

void parseNew(MethodParser& parser);
void parseNewArray(MethodParser& parser, Node* klass, BasicType element);
void parseMultiArray(MethodParser& parser, int dimensions);

}  // namespace moka::jit
