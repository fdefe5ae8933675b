// The report that the VM writes when it crashes. It shows any compilation in progress, the registers, the Java stack
// with each frame's tier, and the native stack.
#pragma once

#include <csignal>
#include <string_view>

#include "runtime/base/x86/signal_context.h"

namespace moka {

// Prepares the text and file names that a report needs. Call it once, before any signal handler may report.
void prepareCrashReport(std::string_view commandLine);

// Names the one file that a crash deletes. Call it before any Java code runs.
void deleteOnCrash(std::string_view path);

// Writes the report to -XX:ErrorFile and to the standard error, and runs -XX:OnError. Call it from the signal's
// handler, on one thread only.
void reportCrash(int number, const siginfo_t& info, SignalContext context);

// Recovers from a fault in the report itself. The fault handler calls it first: if this thread is writing a report, it
// jumps to the next section and does not return.
void skipSectionIfReporting();

}  // namespace moka
