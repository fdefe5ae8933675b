// jdk.internal.misc.Signal. The C signal handler only counts the signal, and a daemon thread then runs the Java
// handler.
#include <semaphore.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/exec/faults.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/object/events.h"
#include "runtime/thread/threads.h"

namespace moka::library {
namespace {

// The JDK's codes for "run the Java handler" and "this signal cannot be handled". They share a range with SIG_DFL and
// SIG_IGN.
constexpr intptr_t kJavaHandler = 2;
constexpr intptr_t kRefused = -1;

struct Mailbox {
  Mailbox() { sem_init(&arrivals, 0, 0); }

  sem_t arrivals;
  std::atomic<int> pending[NSIG] = {};
} mailbox;

bool isShutdownSignal(int signal) { return signal == SIGHUP || signal == SIGINT || signal == SIGTERM; }

void postSignal(int signal) {
  if (isShutdownSignal(signal)) host::stopWaitingForReaders();
  mailbox.pending[signal]++;
  sem_post(&mailbox.arrivals);
}

int awaitSignal(Thread& self) {
  SafeScope safe(self);
  for (;;) {
    for (int signal = 1; signal < NSIG; signal++) {
      if (mailbox.pending[signal] == 0) continue;
      mailbox.pending[signal]--;
      return signal;
    }
    sem_wait(&mailbox.arrivals);
  }
}

void printClassHistogram(Thread& self) {
  std::string text = collector->classHistogram(self, true);
  SafeScope safe(self);
  host::print(stdout, text);
}

void dispatchSignals(Thread& self) {
  for (;;) {
    int32_t signal = awaitSignal(self);
    HandleScope scope(self);
    if (signal == SIGQUIT) {
      bool isFromTool = false;
      quitSignalled.announce(self, isFromTool);
      if (!isFromTool) answerQuitSignal(self);
    } else if (Result<Class*> klass = bootClass(self, "jdk/internal/misc/Signal")) {
      static_cast<void>(callStatic(self, klass.value(), "dispatch", "(I)V", {signal}));
    }
    self.pendingException = nullptr;
  }
}

sighandler_t handlerOf(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler;
}

// Whether this is a shutdown signal that the process ignores, as it does under nohup. Such a signal stays ignored.
bool staysIgnored(int signal) { return isShutdownSignal(signal) && handlerOf(signal) == SIG_IGN; }

// Lets the process outlive a SIGUSR2 that nobody handles, as it does on HotSpot, which keeps that signal for itself.
// Child processes would inherit SIG_IGN, so this takes a handler that does nothing.
void surviveStrayUserSignal() {
  if (handlerOf(SIGUSR2) == SIG_DFL) std::signal(SIGUSR2, [](int /*signal*/) {});
}

}  // namespace

void answerQuitSignal(Thread& self) {
  printThreadDump(self);
  if (flags::PrintClassHistogram) printClassHistogram(self);
  events::dumpRequested.announce(self);
}

Result<void> startSignalDispatcher(Thread& self) {
  surviveStrayUserSignal();
  if (!flags::ReduceSignalUsage) {
    std::signal(SIGQUIT, postSignal);
    // Unblock the signals that the VM handles. The parent process may have blocked them, as HotSpot does with SIGQUIT.
    sigset_t handled;
    sigemptyset(&handled);
    for (int signal : {SIGQUIT, SIGHUP, SIGINT, SIGTERM}) sigaddset(&handled, signal);
    pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);
  }
  return startDaemon(self, "Signal Dispatcher", dispatchSignals);
}

MOKA_C_EXPORT jint JVM_FindSignal(const char* name) {
  for (int signal = 1; signal < NSIG; signal++) {
    const char* abbreviation = sigabbrev_np(signal);
    if (abbreviation != nullptr && std::strcmp(abbreviation, name) == 0) return signal;
  }
  return std::strcmp(name, "IO") == 0 ? SIGIO : std::strcmp(name, "CLD") == 0 ? SIGCHLD : -1;
}

MOKA_C_EXPORT intptr_t JVM_RegisterSignal(jint signal, intptr_t handler) {
  if (signal == SIGQUIT || std::ranges::count(kFaultSignals, signal) != 0) return kRefused;
  if (flags::ReduceSignalUsage && isShutdownSignal(signal)) return kRefused;
  if (staysIgnored(signal)) return reinterpret_cast<intptr_t>(SIG_IGN);
  sighandler_t previous =
      std::signal(signal, handler == kJavaHandler ? postSignal : reinterpret_cast<sighandler_t>(handler));
  if (previous == SIG_ERR) return kRefused;
  return previous == postSignal ? kJavaHandler : reinterpret_cast<intptr_t>(previous);
}

MOKA_C_EXPORT jboolean JVM_RaiseSignal(jint signal) { return !staysIgnored(signal) && std::raise(signal) == 0; }

}  // namespace moka::library
