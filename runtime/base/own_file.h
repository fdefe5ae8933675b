// Safely creates a file with a predictable name in a folder that others may write to, such as /tmp. Another user could
// have put a link there, to make us overwrite a file of their choice.
#pragma once

namespace moka {

// Creates or empties the file, and opens it for writing. Refuses a symbolic link, a file with other hard links,
// anything but a regular file, and another user's file. Returns the descriptor, or -1 with errno set. A signal handler
// may call it.
int openOwnFile(const char* path);

}  // namespace moka
