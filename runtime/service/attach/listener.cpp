// The thread that serves attached tools, one request at a time, and what starts it.
//
// A tool that finds no socket creates the file .attach_pidPID and sends SIGQUIT. So a VM that no tool visits has
// neither the socket nor the thread. If the socket's file is lost, as to a cleaner of /tmp, the next tool starts a new
// listener in the same way, and the old one ends.
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <chrono>
#include <thread>

#include "runtime/base/host.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/service/attach/operations.h"
#include "runtime/thread/safepoint.h"

namespace moka::attach {
namespace {

constexpr const char* kThreadName = "Attach Listener";
constexpr size_t kStackBytes = size_t{1} << 20;
constexpr std::chrono::milliseconds kPauseAfterFailure(100);
constexpr std::chrono::seconds kPatienceOfTools(10);  // How long the JDK's tools wait for the socket.

std::atomic<bool> isVmReady = false;  // Until then, requests wait in the socket's queue.

// It guards the two below. It has no rank, because its holder makes the socket's file, and so must be Safe.
std::mutex mutex;
int newestSocket = -1;                         // That of the listener which tools can reach, or -1.
std::vector<DescriptorOwner> unservedSockets;  // Each waits for the thread that is being started for it.

// Returns nothing unless the file exists, and is our user's or root's.
std::optional<std::chrono::seconds> ageOfTrustedFile(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || (status.st_uid != geteuid() && status.st_uid != 0)) return std::nullopt;
  return std::chrono::seconds(std::time(nullptr) - status.st_mtime);
}

DescriptorOwner takeUnservedSocket() {
  std::lock_guard lock(mutex);
  DescriptorOwner socket = std::move(unservedSockets.back());
  unservedSockets.pop_back();
  return socket;
}

// Takes the socket's name away, so that the next tool asks for a new listener.
void withdraw(const DescriptorOwner& socket) {
  std::lock_guard lock(mutex);
  if (newestSocket != socket.get()) return;
  newestSocket = -1;
  unlink(socketPath().c_str());
}

// Waits for the next well-formed request. Returns nothing once the socket has been shut down.
std::optional<Request> awaitRequest(const DescriptorOwner& socket, DescriptorOwner& connection) {
  for (;;) {
    connection = DescriptorOwner();
    connection = DescriptorOwner(accept4(socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (connection) {
      if (std::optional<Request> request = readRequest(connection)) return request;
    } else if (errno == EINVAL || errno == EBADF) {
      return std::nullopt;
    } else {
      std::this_thread::sleep_for(kPauseAfterFailure);  // The process may be out of descriptors for a while.
    }
  }
}

void serve(Thread& self) {
  SafeScope safe(self);
  DescriptorOwner socket = takeUnservedSocket();
  isVmReady.wait(false);
  DescriptorOwner connection;
  while (std::optional<Request> request = awaitRequest(socket, connection)) {
    Reply reply = [&] {
      RunningScope running(self);
      return perform(self, *request);
    }();
    // A listener that cannot run Java code gives way after a failure. The heap may have room for a better one by now.
    bool givesWay = reply.status != Status::Done && !self.internalName.empty();
    if (givesWay) withdraw(socket);
    sendReply(connection, reply.status, reply.text);
    if (givesWay) break;
  }
  withdraw(socket);
}

// Makes a socket for a new listener, unless tools can reach one already.
bool openSocket(Thread& self) {
  SafeScope safe(self);
  std::lock_guard lock(mutex);
  if (newestSocket >= 0 && ageOfTrustedFile(socketPath())) return false;
  Checked<DescriptorOwner> socket = listenOnSocket();
  if (!socket) {
    host::warn(socket.error().message);
    return false;
  }
  if (newestSocket >= 0) shutdown(newestSocket, SHUT_RDWR);
  newestSocket = socket.value().get();
  unservedSockets.push_back(std::move(socket).take());
  return true;
}

// Returns whether it has made a new socket. A full heap has no room for a java.lang.Thread, but is just when a user
// wants a dump. So the listener is then a thread that cannot run Java code.
bool startListening(Thread& self) {
  if (!openSocket(self)) return false;
  if (library::startDaemon(self, kThreadName, serve)) return true;
  self.pendingException = nullptr;
  auto serveWithoutJava = [](Thread& listener, void* /*argument*/) { serve(listener); };
  if (threads::startInternal(kThreadName, kStackBytes, serveWithoutJava, nullptr)) return true;
  SafeScope safe(self);
  withdraw(takeUnservedSocket());
  host::warn("cannot start a thread for the tool that is attaching");
  return true;
}

// Tools that attach at once all signal, though only the first needs to, and none wants a thread dump in the program's
// output. An old file is that of a tool that was killed, and must not keep the user from getting such a dump.
const Subscription kOnSignal(library::quitSignalled, [](Thread& self, bool& isFromTool) {
  if (flags::DisableAttachMechanism) return;
  for (const char* folder : {".", "/tmp"}) {
    auto age = ageOfTrustedFile(fmt::format("{}/.attach_pid{}", folder, getpid()));
    if (age && (startListening(self) || *age <= kPatienceOfTools)) isFromTool = true;
  }
});

// Under -Xrs no tool can signal. A tool would take the socket of a dead process with our id for ours, so that goes.
const Subscription kOnReady(library::readyForTools, [](Thread& self) {
  isVmReady = true;
  isVmReady.notify_all();
  if (flags::DisableAttachMechanism) return;
  if (flags::StartAttachListener || flags::ReduceSignalUsage) {
    startListening(self);
    return;
  }
  SafeScope safe(self);
  std::lock_guard lock(mutex);
  if (newestSocket < 0) unlink(socketPath().c_str());
});

}  // namespace
}  // namespace moka::attach
