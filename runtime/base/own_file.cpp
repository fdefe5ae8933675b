#include "runtime/base/own_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace moka {

// The checks are made on the open file, so nobody can swap it in between. O_NONBLOCK keeps a FIFO from holding us up.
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
