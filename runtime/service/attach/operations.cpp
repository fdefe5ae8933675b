#include "runtime/service/attach/operations.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/own_file.h"
#include "runtime/base/standard_utf8.h"
#include "runtime/base/text.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/service/commands/agent_commands.h"
#include "runtime/service/commands/java_access.h"
#include "runtime/service/heap_dump/heap_dump.h"
#include "runtime/service/management/thread_dump.h"
#include "runtime/service/management/vm_options.h"
#include "runtime/thread/safepoint.h"

namespace moka::attach {
namespace {

struct Call {
  Thread& self;
  const std::array<std::string, 3>& arguments;
  std::string output{};
};

Checked<> sendProperties(Call& call) {
  call.output = MOKA_TRY(commands::storedSystemProperties(call.self));
  return {};
}

Checked<> sendAgentProperties(Call& call) {
  call.output = MOKA_TRY(commands::storedAgentProperties(call.self));
  return {};
}

Checked<> actAsOnQuitSignal(Call& call) {
  library::answerQuitSignal(call.self);
  return {};
}

// The argument holds jstack's options, such as "-l -e".
Checked<> sendThreads(Call& call) {
  auto has = [&](char letter) { return call.arguments[0].find(letter) != std::string::npos; };
  call.output = library::threadDump(call.self, {.withSynchronizers = has('l'), .isExtended = has('e')});
  return {};
}

Checked<bool> parseLiveOnly(const std::string& option) {
  if (option.empty() || option == "-live" || option == "-all") return option != "-all";
  return problem("Invalid argument '{}': expected -live or -all", option);
}

// The arguments are -live or -all, and perhaps a file for the histogram.
Checked<> sendHistogram(Call& call) {
  std::string histogram = collector->classHistogram(call.self, MOKA_TRY(parseLiveOnly(call.arguments[0])));
  const std::string& path = call.arguments[1];
  if (path.empty()) {
    call.output = histogram;
    return {};
  }
  SafeScope safe(call.self);
  DescriptorOwner file(openOwnFile(path.c_str()));
  bool isWritten = file && dprintf(file.get(), "%s", withSurrogatesJoined(histogram).c_str()) >= 0;
  call.output = isWritten ? fmt::format("Heap inspection file created: {}\n", path)
                          : fmt::format("Unable to write {}: {}\n", path, std::strerror(errno));
  return {};
}

// The arguments are a path, -live or -all, and perhaps a level of compression.
Checked<> dumpHeap(Call& call) {
  heap_dump::Request request{.path = call.arguments[0]};
  request.liveOnly = MOKA_TRY(parseLiveOnly(call.arguments[1]));
  if (!call.arguments[2].empty()) request.gzipLevel = MOKA_TRY(heap_dump::parseGzipLevel(call.arguments[2]));
  call.output = heap_dump::describeStart(request) + heap_dump::describeEnd(heap_dump::write(call.self, request));
  return {};
}

// Tools use this to ask whether a flag exists, so an unknown one is no failure.
Checked<> sendFlag(Call& call) {
  const flags::Flag* flag = flags::find(call.arguments[0]);
  std::lock_guard lock(library::management::flagsMutex);
  call.output = flag != nullptr ? flag->asOption() + "\n" : fmt::format("no such flag '{}'\n", call.arguments[0]);
  return {};
}

Checked<> setFlag(Call& call) {
  return library::management::changeFlag(call.self, call.arguments[0], call.arguments[1], flags::Origin::Attach);
}

// The arguments are a library, whether that is a path, and the agent's options.
Checked<> loadAgent(Call& call) {
  const auto& [library, isPath, options] = call.arguments;
  call.output = MOKA_TRY(commands::loadAgent(call.self, {library, isPath == "true", options}));
  return {};
}

// Runs each line of the argument, up to the first that fails or says "stop".
Checked<> runCommands(Call& call) {
  for (std::string_view lines = call.arguments[0]; !lines.empty();) {
    std::string_view line = takeUntil(lines, '\n');
    if (line == "stop") break;
    Checked<> done = commands::execute(call.self, line, false, call.output);
    if (!done) return problem("java.lang.IllegalArgumentException: {}", done.error().message);
  }
  return {};
}

struct Operation {
  std::string_view name;
  Checked<> (*perform)(Call& call);
};

constexpr Operation kOperations[] = {
    {"properties", sendProperties},  {"agentProperties", sendAgentProperties},
    {"datadump", actAsOnQuitSignal}, {"threaddump", sendThreads},
    {"inspectheap", sendHistogram},  {"dumpheap", dumpHeap},
    {"printflag", sendFlag},         {"setflag", setFlag},
    {"jcmd", runCommands},           {"load", loadAgent},
};

}  // namespace

Reply perform(Thread& self, const Request& request) {
  const Operation* operation = std::ranges::find(kOperations, request.operation, &Operation::name);
  if (operation == std::end(kOperations)) {
    return {Status::Failed, fmt::format("Operation {} not recognized!\n", request.operation)};
  }
  HandleScope scope(self);
  Call call{self, request.arguments};
  Checked<> done = operation->perform(call);
  if (done) return {Status::Done, std::move(call.output)};
  if (self.hasException())
    return {Status::Failed, call.output + library::describeThrowable(self.takeException().get())};
  return {Status::Failed, call.output + done.error().message + "\n"};
}

}  // namespace moka::attach
