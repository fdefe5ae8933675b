// The commands JFR.start, JFR.dump, JFR.stop and JFR.check.
#include "runtime/service/recorder/commands.h"

#include <unistd.h>

#include "runtime/code/code_positions.h"
#include "runtime/service/commands/command.h"
#include "runtime/service/recorder/recordings.h"

namespace moka::recorder {
namespace {

using commands::Invocation;
using commands::option;
using Kind = commands::Type;

constexpr int64_t kLeastMaxBytes = 256 << 10;  // Leaves room for several chunks.

std::vector<RecordingPlan> startupPlans;

Checked<const Detail*> detailNamed(const std::string& name) {
  if (name == "default" || name == "default.jfc") return &kDefaultDetail;
  if (name == "profile" || name == "profile.jfc") return &kProfileDetail;
  return problem("Moka has the settings 'default' and 'profile', and not '{}'.", name);
}

// Takes the parameters of JFR.start, of which those with a default are all present.
Checked<RecordingPlan> planFrom(Invocation::Values values) {
  RecordingPlan plan{.name = values["name"].text,
                     .path = values["filename"].text,
                     .detail = MOKA_TRY(detailNamed(values["settings"].text)),
                     .delayNanos = values["delay"].number,
                     .durationNanos = values["duration"].number,
                     .maxBytes = static_cast<uint64_t>(values["maxsize"].number)};
  plan.dumpsOnExit = values.contains("dumponexit") ? values["dumponexit"].number != 0 : !plan.path.empty();
  if (plan.delayNanos < 0 || plan.durationNanos < 0) return problem("A delay or a duration cannot be negative.");
  if (plan.maxBytes != 0 && plan.maxBytes < kLeastMaxBytes) return problem("maxsize must be 0, or at least 256k.");
  if (!plan.name.empty() && plan.name.find_first_not_of("0123456789") == std::string::npos) {
    return problem("The name of a recording cannot be a number.");
  }
  return plan;
}

std::string sizeText(uint64_t bytes) {
  auto kilobytes = static_cast<double>(bytes) / 1024;
  return kilobytes < 1024 ? fmt::format("{:.1f} kB", kilobytes) : fmt::format("{:.1f} MB", kilobytes / 1024);
}

std::string timeText(int64_t nanos) { return fmt::format("{}s", static_cast<double>(nanos) / 1e9); }

void printWritten(Invocation& call, std::string_view verb, const Written& written) {
  call.print("{} recording \"{}\"", verb, written.name);
  if (written.path.empty()) return call.print(".\n");
  call.print(", {} written to:\n\n{}\n", sizeText(written.bytes), written.path);
}

const commands::Command& startCommand();

Checked<> start(Invocation& call) {
  Invocation::Values values;
  for (const commands::Parameter& parameter : startCommand().parameters) {
    if (call.has(parameter.name)) values[parameter.name] = {call.text(parameter.name), call.number(parameter.name)};
  }
  auto [number, plan, isDelayed] = MOKA_TRY(startRecording(call.self, MOKA_TRY(planFrom(values))));
  if (isDelayed) {
    call.print("Recording {} scheduled to start in {}.", number, timeText(plan.delayNanos));
  } else {
    call.print("Started recording {}.", number);
  }
  if (plan.path.empty()) {
    call.print("\n\nUse jcmd {} JFR.dump name={} filename=FILE to write it to a file.\n", getpid(), number);
  } else {
    call.print(" The result will be written to:\n\n{}\n", plan.path);
  }
  return {};
}

Checked<> dump(Invocation& call) {
  printWritten(call, "Dumped", MOKA_TRY(dumpRecording(call.self, call.text("name"), call.text("filename"))));
  return {};
}

Checked<> stop(Invocation& call) {
  if (call.text("name").empty()) return problem("JFR.stop needs the name or the number of a recording, as name=1.");
  printWritten(call, "Stopped", MOKA_TRY(stopRecording(call.self, call.text("name"), call.text("filename"))));
  return {};
}

Checked<> check(Invocation& call) {
  std::vector<RecordingStatus> found = MOKA_TRY(listRecordings(call.self, call.text("name")));
  if (found.empty()) call.print("No available recordings.\n\nUse jcmd {} JFR.start to start one.\n", getpid());
  for (const auto& [number, plan, isDelayed] : found) {
    call.print("Recording {}: name={}", number, plan.name);
    if (plan.durationNanos != 0) call.print(" duration={}", timeText(plan.durationNanos));
    if (plan.maxBytes != 0) call.print(" maxsize={}", sizeText(plan.maxBytes));
    call.print(" ({})\n", isDelayed ? "delayed" : "running");
  }
  return {};
}

constexpr commands::Parameter kWhich = option("name", Kind::String, "The recording's name or number");
constexpr commands::Parameter kFile =
    option("filename", Kind::String, "The file to write, or a folder for it; %p is the process id");

const commands::Command& startCommand() {
  static const commands::Command kCommand{
      .name = "JFR.start",
      .description = "Start a recording.",
      .run = start,
      .parameters = {option("name", Kind::String, "A name for the other commands to find it by"),
                     option("settings", Kind::String, "default, or profile for more events", "default"),
                     option("delay", Kind::NanoTime, "How long to wait before it begins", "0"),
                     option("duration", Kind::NanoTime, "When to stop and write it; 0 is never", "0"), kFile,
                     option("maxsize", Kind::MemorySize, "Drop the oldest events beyond this; 0 keeps all", "250m"),
                     option("dumponexit", Kind::Boolean,
                            "Write it when the VM exits; by default, if it has a filename")},
      .permission = commands::Permission::Control};
  return kCommand;
}

const Subscription kCommands(commands::tableIsBeingFilled, [](commands::Table& table) {
  table.add(startCommand());
  table.add({.name = "JFR.dump",
             .description = "Write what a recording holds so far; without a name, the oldest recording.",
             .run = dump,
             .parameters = {kWhich, kFile},
             .permission = commands::Permission::Control});
  table.add({.name = "JFR.stop",
             .description = "Stop a recording, and write it if it has a file.",
             .run = stop,
             .parameters = {kWhich, kFile},
             .permission = commands::Permission::Control});
  table.add({.name = "JFR.check", .description = "List the recordings.", .run = check, .parameters = {kWhich}});
});

}  // namespace

Checked<> addStartupRecording(std::string_view options) {
  startupPlans.push_back(MOKA_TRY(planFrom(MOKA_TRY(commands::parseParameters(startCommand(), options, ',')))));
  CodePositions::areWanted = true;
  return {};
}

void forgetStartupRecordings() { startupPlans.clear(); }

Checked<> startStartupRecordings(Thread& self) {
  for (const RecordingPlan& plan : startupPlans) {
    Checked<RecordingStatus> started = startRecording(self, plan);
    if (!started) return problem("-XX:StartFlightRecording: {}", started.error().message);
  }
  return {};
}

}  // namespace moka::recorder
