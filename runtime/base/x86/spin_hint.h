// The instruction for one turn of a loop that waits for another thread.
#pragma once

namespace moka::cpu {

// Tells the processor that the thread is spinning, so that it leaves the core to the other hardware thread.
inline void hintSpinning() { __builtin_ia32_pause(); }

}  // namespace moka::cpu
