// Changes the manageable flags while the VM runs.
#pragma once

#include "runtime/base/flag_table.h"
#include "runtime/base/mutex.h"

namespace moka {
class Thread;
}

namespace moka::library::management {

// Guards the values and origins of the manageable flags. Only a Running thread changes them, so whoever has stopped the
// world needs no lock.
inline Mutex flagsMutex(LockRank::Leaf);

// Sets a flag from a tool's text. Fails unless the flag is manageable and the value fits it.
Checked<> changeFlag(Thread& self, std::string_view name, std::string_view text, flags::Origin origin);

}  // namespace moka::library::management
