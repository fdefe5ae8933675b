// Files whose names others can foresee, in folders that others may write to, such as /tmp.
#pragma once

namespace moka {

// Creates or empties the file, and opens it for writing. Refuses a link of either kind, anything but a regular file,
// and another user's file. Returns the descriptor, or -1 with errno set. A signal handler may call it.
int openOwnFile(const char* path);

}  // namespace moka
