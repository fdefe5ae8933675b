#include "runtime/exec/crash_report.h"

#include <execinfo.h>
#include <fcntl.h>
#include <fmt/format.h>  // With only core.h, Clang names format_to_n unlike a library that GCC built.
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csetjmp>
#include <cstring>

#include "runtime/base/crash_context.h"
#include "runtime/base/flags.h"
#include "runtime/base/own_file.h"
#include "runtime/base/text.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

constexpr int kMaxReportedFrames = 64;

thread_local sigjmp_buf* sectionEnd = nullptr;
int destination = STDERR_FILENO;

// All text is made beforehand, since the crash may have happened inside malloc.
std::string commandLine;
std::string reportPath;
std::string spareReportPath;
std::string errorCommand;
std::string suspectFile;

template <typename... Args>
void printLine(fmt::format_string<Args...> format, Args&&... args) {
  char line[512];
  size_t length = fmt::format_to_n(line, sizeof line - 1, format, std::forward<Args>(args)...).out - line;
  line[length] = '\n';
  [[maybe_unused]] ssize_t written = write(destination, line, length + 1);
}

// Prints one section of the report. It may read corrupt memory, so a fault ends only this section, not the report.
template <typename Print>
void section(std::string_view title, Print print) {
  sigjmp_buf end;
  printLine("\n{}:", title);
  sectionEnd = &end;
  if (sigsetjmp(end, 1) == 0) {
    print();
  } else {
    printLine("  (unreadable)");
  }
}

void printRegisters(SignalContext context) {
  for (auto [names, values] : context.rows()) {
    printLine("  {:<16} {:016x} {:016x} {:016x} {:016x}", names, values[0], values[1], values[2], values[3]);
  }
}

void printJavaFrame(const Method& method, int level, std::string_view unit, int64_t position) {
  constexpr std::string_view kTiers[] = {"interpreted", "level 1", "level 2", "level 3", "level 4"};
  printLine("  {:<11} {}.{}{} {}{}", kTiers[level], method.holder->name, method.name, method.descriptor, unit,
            position);
}

void printJavaStack(Thread& thread, SignalContext context) {
  CodeAddress pc = context.pc();
  auto* framePointer = static_cast<FrameLink*>(context.framePointer());
  FrameLink interrupted{framePointer, pc};
  FrameLink* link = code_cache::contains(pc) ? &interrupted : thread.stack.lastFrame;
  if (const CompiledMethod* code = CompiledMethod::containing(pc)) {
    printJavaFrame(*code->method, code->level, "at code offset ", pc - code->image.start);
    link = framePointer;
  }
  if (link == nullptr) return;
  int count = 0;
  for (JavaFrames frames(Frame(thread, link)); !frames.atEnd() && count < kMaxReportedFrames; frames.next(), count++) {
    printJavaFrame(*frames.method(), frames.level(), "at bci ", frames.bci());
  }
}

void printCompilation(const CrashContext& context) {
  const Method& method = *context.compiledMethod;
  printLine("  level {} of {}.{}{}", context.level, method.holder->name, method.name, method.descriptor);
  printLine("  pass: {}{}{}", context.pass, context.llvmPass.empty() ? "" : ", in or after ", context.llvmPass);
}

void printText(std::string_view text) {
  [[maybe_unused]] ssize_t written = write(destination, text.data(), text.size());
  printLine("");
}

void printReport(int number, const siginfo_t& info, SignalContext context) {
  printLine("\nMoka crashed: SIG{} at pc {:#x}, address {}, in thread {}", sigabbrev_np(number),
            reinterpret_cast<uintptr_t>(context.pc()), number == SIGABRT ? nullptr : info.si_addr, gettid());
  // These are only for the file. On the standard error, fatal() has printed its message already, and the user knows the
  // command.
  if (destination != STDERR_FILENO) {
    if (!crashContext.fatalError.empty()) section("Fatal error", [] { printText(crashContext.fatalError); });
    section("Command line", [] { printText(commandLine); });
  }
  if (crashContext.compiledMethod != nullptr) section("Compilation", [] { printCompilation(crashContext); });
  section("Registers", [&] { printRegisters(context); });
  if (Thread* thread = Thread::current()) section("Java stack", [&] { printJavaStack(*thread, context); });
  section("Native stack", [] {
    void* frames[kMaxReportedFrames];
    backtrace_symbols_fd(frames, backtrace(frames, kMaxReportedFrames), destination);
  });
  sectionEnd = nullptr;
}

// Opens the report's file. Links are normally refused, since another user may have planted one. A path directly in
// /dev, such as /dev/stdout, may be a link, but only root can have put it there.
int openReport(const std::string& path) {
  bool isDevice = path.starts_with("/dev/") && path.find('/', std::strlen("/dev/")) == path.npos;
  return isDevice ? open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : openOwnFile(path.c_str());
}

// Runs the command of -XX:OnError. It uses _Fork() because fork() runs handlers that take malloc's locks.
void runErrorCommand() {
  printLine("Executing /bin/sh -c \"{}\"", errorCommand);
  pid_t child = _Fork();
  if (child == 0) {
    execl("/bin/sh", "sh", "-c", errorCommand.c_str(), nullptr);
    _exit(127);
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

void prepareCrashReport(std::string_view command) {
  commandLine = command;
  reportPath = withProcessId(flags::ErrorFile.empty() ? "hs_err_pid%p.log" : flags::ErrorFile);
  spareReportPath = withProcessId("/tmp/hs_err_pid%p.log");
  errorCommand = withProcessId(flags::OnError);
  // Call backtrace() once now. Its first call loads the unwinder's library, which takes malloc's lock.
  void* frame = nullptr;
  backtrace(&frame, 1);
}

void deleteOnCrash(std::string_view path) { suspectFile = path; }

// The file is written first, because writing to the standard error can block if nobody reads it.
void reportCrash(int number, const siginfo_t& info, SignalContext context) {
  if (!suspectFile.empty()) unlink(suspectFile.c_str());
  const std::string* savedAs = nullptr;
  for (const std::string* path : {&reportPath, &spareReportPath}) {
    destination = openReport(*path);
    if (destination < 0) continue;
    printReport(number, info, context);
    close(destination);
    savedAs = path;
    break;
  }
  destination = STDERR_FILENO;
  printReport(number, info, context);
  if (savedAs != &reportPath) printLine("\nThis report cannot be saved as {}", reportPath);
  if (savedAs != nullptr) printLine("\nThis report is saved as {}", *savedAs);
  if (!errorCommand.empty()) runErrorCommand();
}

void skipSectionIfReporting() {
  if (sectionEnd != nullptr) siglongjmp(*sectionEnd, 1);
}

}  // namespace moka
