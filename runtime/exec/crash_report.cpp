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

template <typename... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  char line[512];
  size_t length = fmt::format_to_n(line, sizeof line - 1, format, std::forward<Args>(args)...).out - line;
  line[length] = '\n';
  [[maybe_unused]] ssize_t written = write(destination, line, length + 1);
}

// The report reads memory that may be what is broken. A fault then ends only the section.
template <typename Print>
void section(std::string_view title, Print print) {
  sigjmp_buf end;
  say("\n{}:", title);
  sectionEnd = &end;
  if (sigsetjmp(end, 1) == 0) {
    print();
  } else {
    say("  (unreadable)");
  }
}

void printRegisters(const greg_t* r) {
  auto row = [&](std::string_view names, int a, int b, int c, int d) {
    say("  {:<16} {:016x} {:016x} {:016x} {:016x}", names, uint64_t(r[a]), uint64_t(r[b]), uint64_t(r[c]),
        uint64_t(r[d]));
  };
  row("rax rcx rdx rbx", REG_RAX, REG_RCX, REG_RDX, REG_RBX);
  row("rsp rbp rsi rdi", REG_RSP, REG_RBP, REG_RSI, REG_RDI);
  row("r8 r9 r10 r11", REG_R8, REG_R9, REG_R10, REG_R11);
  row("r12 r13 r14 r15", REG_R12, REG_R13, REG_R14, REG_R15);
}

void printJavaFrame(const Method& method, int level, std::string_view unit, int64_t position) {
  constexpr std::string_view kTiers[] = {"interpreted", "level 1", "level 2", "level 3", "level 4"};
  say("  {:<11} {}.{}{} {}{}", kTiers[level], method.holder->name, method.name, method.descriptor, unit, position);
}

void printJavaStack(Thread& thread, const greg_t* registers) {
  auto pc = reinterpret_cast<CodeAddress>(registers[REG_RIP]);
  auto* rbp = reinterpret_cast<FrameLink*>(registers[REG_RBP]);
  FrameLink interrupted{rbp, pc};
  FrameLink* link = code_cache::contains(pc) ? &interrupted : thread.stack.lastFrame;
  if (const CompiledMethod* code = CompiledMethod::containing(pc)) {
    printJavaFrame(*code->method, code->level, "at code offset ", pc - code->image.start);
    link = rbp;
  }
  if (link == nullptr) return;
  int count = 0;
  for (JavaFrames frames(Frame(thread, link)); !frames.atEnd() && count < kMaxReportedFrames; frames.next(), count++) {
    printJavaFrame(*frames.method(), frames.level(), "at bci ", frames.bci());
  }
}

void printCompilation(const CrashContext& context) {
  const Method& method = *context.compiledMethod;
  say("  level {} of {}.{}{}", context.level, method.holder->name, method.name, method.descriptor);
  say("  pass: {}{}{}", context.pass, context.llvmPass.empty() ? "" : ", in or after ", context.llvmPass);
}

void printText(std::string_view text) {
  [[maybe_unused]] ssize_t written = write(destination, text.data(), text.size());
  say("");
}

void printReport(int number, const siginfo_t& info, const greg_t* registers) {
  say("\nMoka crashed: SIG{} at pc {:#x}, address {}, in thread {}", sigabbrev_np(number), uint64_t(registers[REG_RIP]),
      number == SIGABRT ? nullptr : info.si_addr, gettid());
  if (destination != STDERR_FILENO) {  // There, fatal() has printed its message, and the user knows the command.
    if (!crashContext.fatalError.empty()) section("Fatal error", [] { printText(crashContext.fatalError); });
    section("Command line", [] { printText(commandLine); });
  }
  if (crashContext.compiledMethod != nullptr) section("Compilation", [] { printCompilation(crashContext); });
  section("Registers", [&] { printRegisters(registers); });
  if (Thread* thread = Thread::current()) section("Java stack", [&] { printJavaStack(*thread, registers); });
  section("Native stack", [] {
    void* frames[kMaxReportedFrames];
    backtrace_symbols_fd(frames, backtrace(frames, kMaxReportedFrames), destination);
  });
  sectionEnd = nullptr;
}

// A path such as /dev/stdout is a link, but no other user can have put it there.
int openReport(const std::string& path) {
  bool isDevice = path.starts_with("/dev/") && path.find('/', std::strlen("/dev/")) == path.npos;
  return isDevice ? open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC) : openOwnFile(path.c_str());
}

// Unlike fork(), _Fork() runs no handlers, which would take malloc's locks.
void runErrorCommand() {
  say("Executing /bin/sh -c \"{}\"", errorCommand);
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
  // The first backtrace() opens the unwinder's library, which takes malloc's lock.
  void* frame = nullptr;
  backtrace(&frame, 1);
}

// The file comes first, since nobody may be reading the standard error.
void reportCrash(int number, const siginfo_t& info, const greg_t* registers) {
  const std::string* savedAs = nullptr;
  for (const std::string* path : {&reportPath, &spareReportPath}) {
    destination = openReport(*path);
    if (destination < 0) continue;
    printReport(number, info, registers);
    close(destination);
    savedAs = path;
    break;
  }
  destination = STDERR_FILENO;
  printReport(number, info, registers);
  if (savedAs != &reportPath) say("\nThis report cannot be saved as {}", reportPath);
  if (savedAs != nullptr) say("\nThis report is saved as {}", *savedAs);
  if (!errorCommand.empty()) runErrorCommand();
}

void skipSectionIfReporting() {
  if (sectionEnd != nullptr) siglongjmp(*sectionEnd, 1);
}

}  // namespace moka
