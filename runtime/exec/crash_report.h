// What the VM says as it crashes: any compilation in progress, the registers, the Java stack with each frame's tier,
// and the native stack.
#pragma once

#include <csignal>
#include <string_view>

#include "runtime/base/x86/signal_context.h"

namespace moka {

// To be called once, before any signal handler may report.
void prepareCrashReport(std::string_view commandLine);

// Writes the report to -XX:ErrorFile and the standard error, and runs -XX:OnError. For the handler of that signal, on
// one thread only.
void reportCrash(int number, const siginfo_t& info, SignalContext context);

// For the handler of a fault. If the report itself caused it, this does not return, and the report goes on.
void skipSectionIfReporting();

}  // namespace moka
