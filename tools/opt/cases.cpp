#include "tools/opt/cases.h"

namespace moka::jit {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kExpectMark = "; expect";
constexpr std::string_view kNoChangeMark = "; expect no change";

// Sets the value if the line has this setting.
void readSetting(std::string_view line, std::string_view mark, std::string& value) {
  if (!line.starts_with(mark)) return;
  value = line.substr(mark.size());
  std::erase(value, ' ');
}

}  // namespace

// Splits the file into cases. After a graph, a comment or a declaration at the start of a line begins the next case.
std::vector<Case> readCases(std::istream& in) {
  std::vector<Case> cases(1);
  Lines* lines = &cases[0].input;
  int number = 1;
  for (std::string line; std::getline(in, line); number++) {
    if (number == 1 && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    line.erase(line.find_last_not_of(" \t\r") + 1);
    bool isHeading = line.starts_with(';') || line.starts_with("class ") || line.starts_with("field ") ||
                     line.starts_with("method ");
    if (line == kExpectMark || line == kNoChangeMark) {
      cases.back().expectsNoChange = line == kNoChangeMark;
      lines = &cases.back().expected.emplace(Lines{"", number, line == kNoChangeMark});
    } else if (isHeading && (lines->hasBlock || (cases.back().expected && lines->text.ends_with("\n\n")))) {
      lines = &cases.emplace_back().input;
      lines->firstLine = number;
    }
    readSetting(line, "; passes:", cases.back().passes);
    readSetting(line, "; level:", cases.back().level);
    if (line == "; speculations: failed") cases.back().speculationsFail = true;
    if (line == "; locks: biased") cases.back().biasesLocks = true;
    lines->hasBlock |= !isHeading && line.find(':') != std::string::npos;
    lines->text += line + "\n";
  }
  return cases;
}

std::string textOf(const Case& test, const std::string& expected) {
  std::string text = test.input.text;
  while (text.ends_with("\n\n")) text.pop_back();
  if (test.expectsNoChange) return text.append(kNoChangeMark) + "\n";
  return text.append(kExpectMark) + "\n" + expected;
}

}  // namespace moka::jit
