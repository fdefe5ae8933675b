#include "runtime/service/attach/socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "runtime/base/problem.h"
#include "runtime/base/standard_utf8.h"
#include "runtime/base/text.h"
#include "runtime/base/transient_files.h"

namespace moka::attach {
namespace {

constexpr size_t kStringsPerRequest = 5;
constexpr size_t kLongestRequest = size_t{64} << 10;
constexpr timeval kLongestSilence = {.tv_sec = 5, .tv_usec = 0};  // Other tools wait meanwhile.

// Whether the other end is root, or has this process's user and group.
bool mayAttach(const DescriptorOwner& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return false;
  return peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid());
}

// Returns what is left to send, which is nothing unless the flags have MSG_DONTWAIT.
std::string_view sendBytes(const DescriptorOwner& connection, std::string_view bytes, int flags = 0) {
  while (!bytes.empty()) {
    ssize_t sent = send(connection.get(), bytes.data(), bytes.size(), flags | MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) break;
    if (sent < 0 && errno != EINTR) return {};  // The tool has gone.
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return bytes;
}

}  // namespace

std::string socketPath() { return transient_files::socketPathOf(getpid()); }

// The socket gets its name last, because a tool connects as soon as it sees that. Linux gives a bound socket's file the
// mode of its descriptor, so nobody else can ever connect. None of these calls follows a link.
Checked<DescriptorOwner> listenOnSocket() {
  std::string path = socketPath();
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  (path + ".tmp").copy(address.sun_path, sizeof address.sun_path - 1);
  DescriptorOwner listening(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  int error = listening ? 0 : errno;
  auto bindAndName = [&] {
    unlink(address.sun_path);
    if (fchmod(listening.get(), S_IRUSR | S_IWUSR) == 0 &&
        bind(listening.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
        lchown(address.sun_path, geteuid(), getegid()) == 0 && listen(listening.get(), SOMAXCONN) == 0 &&
        rename(address.sun_path, path.c_str()) == 0) {
      return true;
    }
    error = errno;
    unlink(address.sun_path);
    return false;
  };
  if (listening && transient_files::add(path, bindAndName)) return listening;
  return problem("cannot make the socket {} for tools: {}", path,
                 error != 0 ? std::strerror(error) : "the VM is exiting");
}

std::optional<Request> readRequest(const DescriptorOwner& connection) {
  auto refuse = [&](Status status, std::string_view reason) {
    sendReply(connection, status, fmt::format("{}\n", reason));
    return std::nullopt;
  };
  if (!mayAttach(connection)) return refuse(Status::Failed, "Only the VM's own user and group, or root, may attach");
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &kLongestSilence, sizeof kLongestSilence);

  std::string bytes;
  for (size_t strings = 0; strings < kStringsPerRequest;) {
    char piece[4096];
    ssize_t count = recv(connection.get(), piece, sizeof piece, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return refuse(Status::Failed, "The request is incomplete");
    bytes.append(piece, count);
    strings += std::count(piece, piece + count, '\0');
    if (strings > 0 && bytes.c_str() != std::string_view("1"))
      return refuse(Status::WrongVersion, "The version must be 1");
    if (bytes.size() > kLongestRequest) return refuse(Status::Failed, "The request is longer than 64 KB");
  }
  std::string_view rest = bytes;
  takeUntil(rest, '\0');
  Request request{std::string(takeUntil(rest, '\0')), {}};
  for (std::string& argument : request.arguments) argument = takeUntil(rest, '\0');
  return request;
}

// What the socket has no room for is left to a thread of its own. A tool may stop reading for as long as it likes, as
// in `jstack PID | less`, and the others should not wait for it.
void sendReply(const DescriptorOwner& connection, Status status, std::string_view text) {
  sendBytes(connection, fmt::format("{}\n", static_cast<int>(status)));
  std::string standardText = withSurrogatesJoined(text);
  std::string_view rest = sendBytes(connection, standardText, MSG_DONTWAIT);
  if (rest.empty()) return;
  try {
    if (DescriptorOwner copy(fcntl(connection.get(), F_DUPFD_CLOEXEC, 0)); copy) {
      std::thread([copy = std::move(copy), bytes = std::string(rest)] { sendBytes(copy, bytes); }).detach();
      return;
    }
  } catch (const std::system_error&) {
    // A process in trouble may have no thread to give.
  }
  sendBytes(connection, rest);
}

}  // namespace moka::attach
