#include "libjvm/option_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "runtime/base/host.h"

namespace moka {
namespace {

// Splits at white space outside single or double quotes. False if a quote is left open. Where comments are allowed, one
// runs from a # at the start of a word to the end of the line.
bool splitOptions(std::string_view text, std::vector<std::string>& options, bool allowsComments = false) {
  char quote = 0;
  bool inOption = false;
  bool inComment = false;
  for (char c : text) {
    inComment = inComment ? c != '\n' : allowsComments && !inOption && c == '#';
    if (inComment) continue;
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c))) {
      inOption = false;
      continue;
    }
    if (!std::exchange(inOption, true)) options.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      options.back() += c;
    }
  }
  return quote == 0;
}

std::string addEnvironment(const char* variable, std::vector<std::string>& options) {
  const char* text = secure_getenv(variable);
  if (text == nullptr) return "";
  host::print(stderr, fmt::format("Picked up {}: {}\n", variable, text));
  return splitOptions(text, options) ? "" : fmt::format("Unmatched quote in {}", variable);
}

// -XX:VMOptionsFile holds whole options, and -XX:Flags what would follow "-XX:".
std::string addExpanded(const std::string& option, std::vector<std::string>& options) {
  bool holdsFlags = option.starts_with("-XX:Flags=");
  if (!holdsFlags && !option.starts_with("-XX:VMOptionsFile=")) {
    options.push_back(option);
    return "";
  }
  std::string path = option.substr(option.find('=') + 1);
  std::string text;
  if (std::string error = readTextFile(path, text); !error.empty()) return error;
  std::vector<std::string> words;
  if (!splitOptions(text, words, holdsFlags)) return fmt::format("Unmatched quote in {}", path);
  for (const std::string& word : words) options.push_back(holdsFlags ? "-XX:" + word : word);
  return "";
}

}  // namespace

std::string readTextFile(const std::string& path, std::string& text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(path);
  if (!file || std::getline(file, text, '\0').bad()) {
    return fmt::format("Could not read '{}': {}", path, std::strerror(errno));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::ranges::replace(text, '\r', '\n');  // No reader minds the blank lines that this makes of CRLF.
  return file.eof() ? "" : fmt::format("Could not read '{}': it is not UTF-8 text", path);
}

std::string gatherOptions(const JavaVMInitArgs& arguments, std::vector<std::string>& options) {
  std::vector<std::string> given;
  std::string error = addEnvironment("JAVA_TOOL_OPTIONS", given);
  for (int i = 0; i < arguments.nOptions; i++) given.emplace_back(arguments.options[i].optionString);
  if (error.empty()) error = addEnvironment("_JAVA_OPTIONS", given);
  for (const std::string& option : given) {
    if (error.empty()) error = addExpanded(option, options);
  }
  return error;
}

}  // namespace moka
