// Gathers and uses the profile of the classes that reach a call or a type test.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

// A class that the profile has seen, and its share of the executions.
struct SeenClass {
  Class* klass;
  float share;
};

// Makes the code note the object's class, at a level that gathers profiles.
void profileClass(MethodParser& parser, Node* object);
// The classes that the profile has seen at the present bytecode, likeliest first. Sets `isComplete` if it has seen no
// others, and has enough counts to speculate on that.
std::vector<SeenClass> seenClasses(MethodParser& parser, Node* object, bool& isComplete);
// Adds a guard that the object, which is not null, is of exactly this class. Returns the object with that type.
Node* speculateOnClass(MethodParser& parser, Node* object, Class* klass);
// Before a type test whose outcome is not known, speculates that the operand is what the profile has always seen: not
// null, and perhaps of one class. Returns the refined operand.
Node* speculateOnProfile(MethodParser& parser, Node* object, Class* tested);

}  // namespace moka::jit
