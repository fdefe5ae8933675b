// The file /tmp/hsperfdata_USER/PID, in which a JVM shows its counters to jps, jstat and other tools.
//
// Anyone may write to /tmp, so no link is followed, and a folder is used only if nobody but its owner may write to it.
// A JVM holds a lock on its file. That tells a file in use from a stale one where containers share the folder, and a
// process id therefore proves nothing.
#pragma once

#include <span>
#include <string_view>

#include "runtime/base/result.h"

namespace moka::counter_file {

// Makes this process's file, which is removed at exit, and maps it for writing. Also removes the files that dead
// processes of this user have left. Returns nothing if the folder is unsafe or has no room.
std::span<char> create(size_t bytes);

// Maps another process's file for reading. An empty `user` means whoever has one.
Checked<std::span<char>> mapOf(int process, std::string_view user);

}  // namespace moka::counter_file
