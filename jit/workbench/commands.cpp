// The diagnostic commands that write the report or the profile of a running program.
#include <filesystem>

#include "jit/workbench/files.h"
#include "jit/workbench/report.h"
#include "jit/workbench/workbench.h"
#include "runtime/base/flags.h"
#include "runtime/code/tiering.h"
#include "runtime/service/commands/command.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit::workbench {
namespace {

using commands::Invocation;

constexpr std::chrono::seconds kUsualDuration{10};
constexpr std::chrono::minutes kLongestDuration{5};  // Other commands wait meanwhile.

// The path is the program's, so the user is told in full where it has led.
Checked<> tellOutcome(Invocation& call, const Checked<>& written) {
  std::error_code hasNoWorkingFolder;
  std::string path = std::filesystem::absolute(call.text("filename"), hasNoWorkingFolder);
  if (!written) return problem("Cannot write {}: {}", path, written.error().message);
  call.print("Wrote {}\n", path);
  return {};
}

Checked<> writeReport(Invocation& call) {
  std::string path = call.text("filename");
  if (Checked<> allowed = checkCanReplace(path); !allowed) return tellOutcome(call, allowed);
  std::chrono::nanoseconds duration =
      call.has("duration") ? std::chrono::nanoseconds(call.number("duration")) : kUsualDuration;
  if (duration > kLongestDuration) return Problem{"The duration may be at most 5m"};
  std::string page;
  if (call.has("duration") || flags::Report.empty()) {
    followCompilers();
    page = MOKA_TRY(report::pageOfNext(call.self, duration));
  }
  SafeScope safe(call.self);
  return tellOutcome(call, replaceFile(path, page.empty() ? report::pageOfRun() : page));
}

Checked<> writeProfile(Invocation& call) {
  if (tiering == nullptr) return Problem{"There is no profile, as no compiler is on"};
  return tellOutcome(call, saveProfile(call.text("filename")));
}

const Subscription kCommands(commands::tableIsBeingFilled, [](commands::Table& table) {
  using namespace commands;
  table.add({.name = "Compiler.report",
             .description = "Write a page that shows where the time goes, and what the compilers do.",
             .run = writeReport,
             .parameters = {argument("filename", commands::Type::String, "The HTML file"),
                            option("duration", commands::Type::NanoTime,
                                   "How long to watch. Without it: the whole run under -XX:Report, or else 10s")},
             .impact = "Medium: sampling slows the program a little, and compiling more.",
             .permission = Permission::Control});
  table.add({.name = "Compiler.save_profile",
             .description = "Save the methods' profiles, as -XX:SaveProfile does at exit.",
             .run = writeProfile,
             .parameters = {argument("filename", commands::Type::String, "The file to make or update")},
             .impact = "Medium: it reads every class.",
             .permission = Permission::Control});
});

}  // namespace
}  // namespace moka::jit::workbench
