// What the compilers print, and for which methods.
#pragma once

#include <string>
#include <string_view>

namespace moka {
struct Method;
}

namespace moka::jit {

// Converts the VM's modified UTF-8 to standard UTF-8. A lone surrogate becomes U+FFFD.
std::string standardText(std::string_view text);
// Prints the text to the standard output as standard UTF-8. It is one write, so lines from different threads do not
// mix.
void printText(std::string_view text);
// Waits for any printing in progress, and discards all later text. Called at exit, when compiler threads may still run.
void endPrinting();
// Whether -XX:PrintFilter is unset or matches the method. In the filter, * stands for any run of characters.
bool matchesPrintFilter(const Method& method);

}  // namespace moka::jit
