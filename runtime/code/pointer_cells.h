// Cells below 2 GB that hold the addresses of C++ functions and variables, which may lie anywhere. Compiled code
// reaches those only through their cells, so every address in it has 32 bits.
#pragma once

namespace moka {

// Returns the one cell that holds the pointer. It is never freed.
const void* const* pointerCellFor(const void* pointer);

bool isPointerCell(const void* address);

}  // namespace moka
