// Opens a file for writing only if it is a plain file of our own user.
#include "runtime/base/own_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace moka {

// The file is opened first and checked afterwards, so nobody can swap it between the check and the use. O_NONBLOCK
// keeps open() from blocking if the path is a FIFO.
int openOwnFile(const char* path) {
  int file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0644);
  if (file < 0) return -1;
  struct stat status {};
  bool isOwn =
      fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() && status.st_nlink == 1;
  if (isOwn && ftruncate(file, 0) == 0) return file;
  close(file);
  errno = EPERM;
  return -1;
}

}  // namespace moka
