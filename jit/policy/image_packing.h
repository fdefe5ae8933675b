// Makes the tables of a CodeImage as small as their format allows. As a back end leaves them, they take four times the
// memory of the code itself.
#pragma once

#include "runtime/code/code_image.h"

namespace moka::jit {

// Keeps one copy of equal scopes, lists of values and lists of roots, and frees the spare capacity of every table.
void pack(CodeImage& image);

}  // namespace moka::jit
