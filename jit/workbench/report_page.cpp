// Makes the report's HTML, by embedding its data as JSON in the page from the folder page/. The decisions and the dump
// of each compilation are elements of their own, which the page parses only when the user opens them.
#include <fmt/core.h>

#include <fstream>

#include "jit/base/output.h"
#include "jit/workbench/findings.h"
#include "runtime/base/flags.h"

namespace moka::jit::workbench::report {

// The build makes these from the files in page/. The data goes between them.
extern const char* const kPageBeforeData;
extern const char* const kPageAfterData;

namespace {

// Appends a script element that holds JSON. Each `<` is escaped, so that no text can end the element or open a comment.
// That is always valid, because JSON has `<` only within strings.
void addElement(std::string& page, std::string_view id, std::string_view json) {
  page += fmt::format("<script type=\"application/json\" id=\"{}\">", id);
  for (char c : json) {
    if (c == '<') {
      page += "\\u003c";
    } else {
      page += c;
    }
  }
  page += "</script>\n";
}

Json commandLine() {
  std::ifstream file("/proc/self/cmdline");
  Json words = Json::array();
  for (std::string word; std::getline(file, word, '\0');) words.push_back(standardText(word));
  return words;
}

// Gives each reason a number, as there are few of them.
struct Reasons {
  size_t numberOf(const std::string& reason) {
    if (numbers.try_emplace(reason, texts.size()).second) texts.push_back(standardText(reason));
    return numbers[reason];
  }

  std::unordered_map<std::string, size_t> numbers;
  std::vector<std::string> texts;
};

Json decisionsOf(const Decisions& decisions, Reasons& reasons) {
  auto rowOf = [](const auto& it, const auto&... rest) {
    return row(it.site.method, it.site.bci, it.site.line, it.position, rest...);
  };
  Json json;
  json["calls"] = rows(decisions.calls, [&](const Decision<CallOutcome>& it) {
    return rowOf(it, it.outcome.depth, it.outcome.callee, int{it.outcome.isInlined},
                 reasons.numberOf(it.outcome.reason));
  });
  json["allocations"] = rows(decisions.allocations, [&](const Decision<AllocationFate>& it) {
    return rowOf(it, standardText(it.outcome.className), it.outcome.fate, reasons.numberOf(it.outcome.reason));
  });
  json["loops"] =
      rows(decisions.loops, [&](const Decision<LoopOutcome>& it) { return rowOf(it, it.outcome.obstacle); });
  return json;
}

Json runOf(const Data& data, const Reasons& reasons) {
  const Tally& tally = data.tally;
  Json json = findingsOf(data);
  json["command"] = commandLine();
  json["filter"] = standardText(flags::PrintFilter);
  json["isFromStart"] = !flags::Report.empty();
  json["startMs"] = tally.startNanos / 1'000'000;
  json["endMs"] = data.endNanos / 1'000'000 + 1;
  json["lostEvents"] = data.lostEvents;
  json["samples"] = {
      {"byLevel", tally.byLevel}, {"compilers", tally.inCompilers}, {"runtime", tally.inRuntime}, {"lost", tally.lost}};
  json["methods"] = rows(data.methods, [](const MethodData& method) {
    return row(standardText(method.name), standardText(method.descriptor), method.bytecodeBytes);
  });
  json["compilations"] = rows(data.compilations, [&](const CompilationData& it) {
    return row(it.id, it.method, tally.countIn(it.id), it.dump != nullptr);
  });
  json["reasons"] = reasons.texts;
  return json;
}

Json assemblyOf(const CodeCopy& code, int id, const Tally& tally) {
  auto hits = tally.inCode.contains(id) ? tally.inCode.at(id).byOffset : std::map<uint32_t, uint32_t>();
  return rows(code.disassemble(), [&](const AssemblyLine& line) {
    return row(fmt::format("{:x}", line.address), line.text, line.position, line.remark, hits[line.offset]);
  });
}

Json dumpOf(const Data& data, const CompilationData& compilation) {
  const Dump& dump = *compilation.dump;
  Json json;
  json["positions"] = rows(dump.positions, [](Dump::Position it) { return row(it.method, it.bci, it.caller); });
  for (Dump::Position position : dump.positions) {
    Json& listing = json["bytecode"][std::to_string(position.method)];
    if (!listing.is_null()) continue;
    listing = rows(*data.methods[position.method].bytecode,
                   [](const BytecodeLine& line) { return row(line.bci, line.sourceLine, standardText(line.text)); });
  }
  json["lines"] = rows(dump.history->lines, [](const PassHistory::Line& line) {
    return row(standardText(line.text), line.position, line.node);
  });
  json["passes"] = rows(dump.history->listings, [](const PassHistory::Listing& it) { return row(it.pass, it.lines); });
  json["llvm"] = rows(dump.llvmLines, [](const ListingLine& line) { return row(line.text, line.position); });
  json["assembly"] = dump.code ? assemblyOf(*dump.code, compilation.id, data.tally) : Json::array();
  return json;
}

}  // namespace

std::string pageFor(const Data& data) {
  std::string page = kPageBeforeData;
  Reasons reasons;
  for (const CompilationData& compilation : data.compilations) {
    const Decisions& decisions = *compilation.decisions;
    if (!decisions.calls.empty() || !decisions.allocations.empty() || !decisions.loops.empty())
      addElement(page, fmt::format("decisions-{}", compilation.id), decisionsOf(decisions, reasons).dump());
    if (compilation.dump != nullptr)
      addElement(page, fmt::format("dump-{}", compilation.id), dumpOf(data, compilation).dump());
  }
  addElement(page, "run", runOf(data, reasons).dump());
  addElement(page, "events", "[" + data.events + "]");
  return page + kPageAfterData;
}

}  // namespace moka::jit::workbench::report
