// What an attached tool may ask for. jcmd asks for a diagnostic command, and the older tools have operations of their
// own.
#pragma once

#include "runtime/service/attach/socket.h"

namespace moka {
class Thread;
}

namespace moka::attach {

struct Reply {
  Status status;
  std::string text;
};

// Carries out a request, on a Running thread. It leaves no exception pending.
Reply perform(Thread& self, const Request& request);

}  // namespace moka::attach
