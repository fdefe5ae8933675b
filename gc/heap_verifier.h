// -XX:+VerifyHeap. Checks, for all that the roots reach:
//  - each reference is aligned, lies in the used part of a space, and leads to a header with a class;
//  - each old slot that refers to a young object is on a dirty card.
// And for the old space:
//  - objects and fillers tile it, and each card that a young collection may scan has a start among them.
// And for the young spaces:
//  - objects and fillers tile them too.
#pragma once

#include <string_view>

#include "gc/spaces.h"

namespace moka::gc {

// Whether the memory looks like the header of an object that is not forwarded.
bool hasHeader(const Object* object);

// Runs those checks, and ends the process with a message if one fails. `when` goes into the message.
void verifyHeap(const WorldStopped& world, Spaces& spaces, std::string_view when);

}  // namespace moka::gc
