// The socket /tmp/.java_pidPID, and the protocol in which a tool makes a request on it.
//
// A request is five strings that each end in a zero byte: the version "1", an operation, and three arguments. The reply
// is a status in decimal, a newline, and text up to the end of the connection. Nothing here touches the Java heap, and
// the functions that wait should be called while Safe.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "runtime/base/descriptor_owner.h"
#include "runtime/base/result.h"

namespace moka::attach {

enum class Status : int { Done = 0, Failed = -1, WrongVersion = 101 };

struct Request {
  std::string operation;
  std::array<std::string, 3> arguments;
};

std::string socketPath();

// Makes the socket, which is removed at exit, in place of any that exists.
Checked<DescriptorOwner> listenOnSocket();

// Reads a request. If the tool may not attach, or its request is malformed, this tells it so and returns nothing.
std::optional<Request> readRequest(const DescriptorOwner& connection);

void sendReply(const DescriptorOwner& connection, Status status, std::string_view text);

}  // namespace moka::attach
