// The diagnostic commands that write the report or the profile of a running program.
#include <condition_variable>
#include <filesystem>

#include "jit/workbench/files.h"
#include "jit/workbench/report.h"
#include "jit/workbench/workbench.h"
#include "runtime/base/flags.h"
#include "runtime/code/tiering.h"
#include "runtime/object/events.h"
#include "runtime/service/commands/command.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit::workbench {
namespace {

using commands::Invocation;

constexpr std::chrono::seconds kUsualDuration{10};
constexpr std::chrono::minutes kLongestDuration{5};  // Other commands wait meanwhile.

// A report that has been asked for and is not yet written. An exit cuts its time short, and waits for its file.
class PendingReport {
 public:
  PendingReport() {
    static const Subscription kOnExit(events::exiting, finishAll);
    std::lock_guard lock(mutex);
    count++;
  }
  ~PendingReport() {
    std::lock_guard lock(mutex);
    count--;
    changed.notify_all();
  }
  PendingReport(const PendingReport&) = delete;
  PendingReport& operator=(const PendingReport&) = delete;

  static void waitFor(std::chrono::nanoseconds duration) {
    std::unique_lock lock(mutex);
    changed.wait_for(lock, duration, [] { return isExiting; });
  }

 private:
  // The writer is Safe throughout, so this thread may hold up a safepoint while it waits.
  static void finishAll(Thread& /*self*/) {
    std::unique_lock lock(mutex);
    isExiting = true;
    changed.notify_all();
    changed.wait(lock, [] { return count == 0; });
  }

  static inline Mutex mutex{LockRank::Leaf};
  static inline std::condition_variable_any changed;
  static inline int count = 0;
  static inline bool isExiting = false;
};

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
  bool isOfRun = !call.has("duration") && !flags::Report.empty();
  followCompilers();
  SafeScope safe(call.self);
  PendingReport pending;
  std::string page =
      isOfRun ? report::pageOfRun() : MOKA_TRY(report::pageDuring([&] { PendingReport::waitFor(duration); }));
  return tellOutcome(call, replaceFile(path, page));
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
