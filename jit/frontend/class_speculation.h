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
// The classes seen here, likeliest first, and whether they were the only ones.
std::vector<SeenClass> seenClasses(MethodParser& parser, Node* object, bool& isComplete);
// Traps unless the object, which is not null, is of exactly this class. Returns it as such.
Node* speculateOnClass(MethodParser& parser, Node* object, Class* klass);
// Narrows the operand of a type test to what the profile has seen, if the test's outcome is not known anyway.
Node* speculateOnProfile(MethodParser& parser, Node* object, Class* tested);

}  // namespace moka::jit
