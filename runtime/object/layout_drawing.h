// Prints the layout of classes, for -XX:PrintFieldLayout.
#pragma once

#include "runtime/object/class.h"

namespace moka {

// Draws an instance's header, fields and padding on standard output, if the flag names the class.
void drawLayoutIfAsked(const Class* klass);

}  // namespace moka
