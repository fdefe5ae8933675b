// The bytecodes that make objects and arrays, and the nodes that intrinsics make them with.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

Node* newInstance(MethodParser& parser, Class* klass);
// Allocates an array of class `klass`. The caller has checked that the length is not negative.
Node* newArray(MethodParser& parser, Node* klass, BasicType element, Node* length);
// Builds valueOf() of a box class as one Box node, which escape analysis can remove. Returns nullptr if the method
// should be parsed normally.
Node* newBox(MethodParser& parser, Class* klass, Node* value);

void parseNew(MethodParser& parser);
void parseNewArray(MethodParser& parser, Node* klass, BasicType element);
void parseMultiArray(MethodParser& parser, int dimensions);

}  // namespace moka::jit
