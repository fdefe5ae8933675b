// What the compilers print, and for which methods.
#pragma once

#include <string>
#include <string_view>

namespace moka {
struct Method;
}

namespace moka::jit {

// The VM's modified UTF-8 as standard UTF-8. A lone surrogate becomes U+FFFD.
std::string standardText(std::string_view text);
// As standard text, to the standard output, and in one write, so that the lines of several threads do not mix.
void printText(std::string_view text);
// Waits for the text that is being printed, and drops all later ones: compiler threads run on while the process exits.
void endPrinting();
// In -XX:PrintFilter, * stands for any run of characters.
bool matchesPrintFilter(const Method& method);

}  // namespace moka::jit
