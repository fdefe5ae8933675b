#include "runtime/exec/faults.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <span>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/rules.h"
#include "runtime/base/transient_files.h"
#include "runtime/base/x86/float_mode.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/compiled_method.h"
#include "runtime/exec/crash_report.h"
#include "runtime/thread/async.h"
#include "runtime/thread/thread_list.h"
#include "runtime/x86/redirected_access.h"

// The linker's bounds of this library's code.
extern "C" [[gnu::visibility("hidden")]] const uint8_t __ehdr_start[], _etext[];

namespace moka {
namespace {

constexpr uintptr_t kNullPageBytes = 4096;
constexpr int kReportedSignals[] = {SIGTRAP, SIGABRT};  // Only for the report, so native code may take them over.

std::atomic<bool> hasCrashed;
thread_local sigjmp_buf* busErrorExit = nullptr;
struct sigaction previousActions[NSIG];
// If the JDK's libjsig is preloaded, it keeps the handlers that native code installs after ours, and this finds them.
struct sigaction* (*findChainedAction)(int number) = nullptr;

bool resumeAtNullHandler(const siginfo_t& info, SignalContext context) {
  if (info.si_code != SEGV_MAPERR || reinterpret_cast<uintptr_t>(info.si_addr) >= kNullPageBytes) return false;
  CodeAddress pc = context.pc();
  const CompiledMethod* code = CompiledMethod::containing(pc);
  CodeAddress handler = code == nullptr ? nullptr : code->nullHandlerAt(pc);
  if (handler != nullptr) context.resumeAt(handler);
  return handler != nullptr;
}

bool mapOnDemand(void* address) {
  bool isMappedNow = false;
  unmappedAccess.announce(address, isMappedNow);
  return isMappedNow;
}

bool liesInLibrary(CodeAddress pc) { return pc >= __ehdr_start && pc < _etext; }

// Native code may leave a floating-point mode behind that traps, which Java never does. The instruction is repeated in
// Java's mode. A thread that is Running may also be in the C library's mathematical functions.
bool resumeInJavaFloatMode(const siginfo_t& info, SignalContext context) {
  Thread* self = Thread::current();
  if (info.si_code < FPE_FLTDIV || info.si_code > FPE_FLTINV || self == nullptr) return false;
  bool isOurs =
      self->state == ThreadState::Running || code_cache::contains(context.pc()) || liesInLibrary(context.pc());
  return isOurs && context.changeFloatMode(kJavaFloatMode);
}

// Recovers from an access to a truncated mapped file, and arranges for an InternalError at the next poll. A bus error
// in compiled code or in this library is taken to be one, because only Unsafe and direct buffers give that code an
// address outside the heap.
bool resumeAfterBusError(SignalContext context) {
  if (busErrorExit != nullptr) siglongjmp(*busErrorExit, 1);
  CodeAddress pc = context.pc();
  bool isOurs = CompiledMethod::containing(pc) != nullptr || liesInLibrary(pc);
  if (!isOurs || Thread::current() == nullptr) return false;
  RedirectedAccess*& access = Thread::current()->os.faultMemory.redirectedAccess;
  if (access == nullptr) {
    void* page = mmap(nullptr, sizeof *access, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) return false;
    access = static_cast<RedirectedAccess*>(page);
  }
  if (!access->copyFrom(pc)) return false;
  context.resumeAt(access->code);
  async::noteFailedAccess(*Thread::current());
  return true;
}

// Passes the signal to the handler that native code has installed for it. Returns false if there is none.
bool callChainedHandler(int number, siginfo_t* info, void* context) {
  struct sigaction* chained = findChainedAction != nullptr ? findChainedAction(number) : nullptr;
  struct sigaction& kept = chained != nullptr ? *chained : previousActions[number];
  struct sigaction action = kept;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if ((action.sa_flags & SA_RESETHAND) != 0) kept.sa_handler = SIG_DFL;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&action.sa_mask, number);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);  // Until our handler returns.
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
  return true;
}

void onFault(int number, siginfo_t* info, void* context) {
  SignalContext registers(context);
  skipSectionIfReporting();
  if (number == SIGSEGV && resumeAtNullHandler(*info, registers)) return;
  if (number == SIGSEGV && info->si_code == SEGV_MAPERR && mapOnDemand(info->si_addr)) return;
  if (number == SIGBUS && info->si_code == BUS_ADRERR && resumeAfterBusError(registers)) return;
  if (number == SIGFPE && resumeInJavaFloatMode(*info, registers)) return;
  if (callChainedHandler(number, info, context)) return;
  while (hasCrashed.exchange(true)) pause();
  flags::VerifyRules = false;  // The report is written with whatever locks the thread holds.
  reportCrash(number, *info, registers);
  transient_files::removeAllAfterCrash();
  signal(SIGABRT, SIG_DFL);
  if (host::abortHook != nullptr) host::abortHook();
  if (!flags::CreateCoredumpOnCrash) _exit(1);
  abort();
}

void handleFaults(std::span<const int> numbers) {
  struct sigaction action {};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (int number : numbers) sigaction(number, &action, &previousActions[number]);
}

void tellLibjsig(const char* function) {
  if (void* address = dlsym(RTLD_DEFAULT, function)) reinterpret_cast<void (*)()>(address)();
}

}  // namespace

void installFaultHandlers() {
  findChainedAction = reinterpret_cast<decltype(findChainedAction)>(dlsym(RTLD_DEFAULT, "JVM_get_signal_action"));
  tellLibjsig("JVM_begin_signal_setting");
  handleFaults(kFaultSignals);
  tellLibjsig("JVM_end_signal_setting");
  handleFaults(kReportedSignals);

  // Survive the signals of a failed write, which then becomes an IOException. An empty handler is used because child
  // processes would inherit SIG_IGN.
  for (int number : {SIGPIPE, SIGXFSZ}) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    if (current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN) signal(number, [](int /*number*/) {});
  }
}

// sigsetjmp() need not save the signal mask, because the fault handler blocks no signal.
bool survivesBusError(void (*function)(void* argument), void* argument) {
  NoSafepointScope noSafepoint;
  sigjmp_buf exit;
  if (sigsetjmp(exit, 0) != 0) {
    busErrorExit = nullptr;
    return false;
  }
  busErrorExit = &exit;
  function(argument);
  busErrorExit = nullptr;
  return true;
}

}  // namespace moka
