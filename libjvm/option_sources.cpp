// Reads options from the environment and from files, and splits their text into words.
#include "libjvm/option_sources.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "runtime/base/host.h"
#include "runtime/base/problem.h"

namespace moka {
namespace {

using Options = std::vector<std::string>;

// Splits the text at white space outside single or double quotes. Where comments are allowed, one runs from a # at the
// start of a word to the end of the line. `source` names the text in an error.
Checked<Options> splitOptions(std::string_view text, std::string_view source, bool allowsComments = false) {
  Options options;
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
  if (quote != 0) return problem("Unmatched quote in {}", source);
  return options;
}

// The options in an environment variable. As in HotSpot, a line on stderr tells the user that they were picked up.
Checked<Options> optionsInEnvironment(const char* variable) {
  const char* text = secure_getenv(variable);
  if (text == nullptr) return Options();
  host::print(stderr, fmt::format("Picked up {}: {}\n", variable, text));
  return splitOptions(text, variable);
}

// The options that one option stands for, which is itself unless it names a file of options. The file of
// -XX:VMOptionsFile holds whole options, and that of -XX:Flags holds what would follow "-XX:".
Checked<Options> expand(const std::string& option) {
  bool holdsFlags = option.starts_with("-XX:Flags=");
  if (!holdsFlags && !option.starts_with("-XX:VMOptionsFile=")) return Options{option};
  std::string path = option.substr(option.find('=') + 1);
  std::string text = MOKA_TRY(readTextFile(path));
  Options options = MOKA_TRY(splitOptions(text, path, holdsFlags));
  if (holdsFlags) {
    for (std::string& flag : options) flag.insert(0, "-XX:");
  }
  return options;
}

void append(Options& options, const Options& more) { options.insert(options.end(), more.begin(), more.end()); }

}  // namespace

Checked<std::string> readTextFile(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text;
  std::ifstream file(path);
  if (!file || std::getline(file, text, '\0').bad()) {
    return problem("Could not read '{}': {}", path, std::strerror(errno));
  }
  if (!file.eof()) return problem("Could not read '{}': it is not UTF-8 text", path);  // It has a zero byte.
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::ranges::replace(text, '\r', '\n');  // CRLF becomes a blank line, which all readers skip.
  return text;
}

Checked<Options> gatherOptions(const JavaVMInitArgs& arguments) {
  Options given = MOKA_TRY(optionsInEnvironment("JAVA_TOOL_OPTIONS"));
  for (int i = 0; i < arguments.nOptions; i++) given.emplace_back(arguments.options[i].optionString);
  append(given, MOKA_TRY(optionsInEnvironment("_JAVA_OPTIONS")));
  Options options;
  for (const std::string& option : given) append(options, MOKA_TRY(expand(option)));
  return options;
}

}  // namespace moka
