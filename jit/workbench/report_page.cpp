// Makes the report's HTML, by embedding its data as JSON in the page from the folder page/. Each dump has an element of
// its own, which the page parses only when the user opens it.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "jit/base/output.h"
#include "jit/workbench/report_data.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"

namespace moka::jit::workbench::report {

// The build makes these from the files in page/. The data goes between them.
extern const char* const kPageBeforeData;
extern const char* const kPageAfterData;

namespace {

using Json = nlohmann::json;

template <typename... Cells>
Json row(const Cells&... cells) {
  Json array = Json::array();
  (array.push_back(cells), ...);
  return array;
}

template <typename Items, typename ToJson>
Json rows(const Items& items, ToJson toJson) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(toJson(item));
  return array;
}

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

Json summaryOf(const CompilationData& compilation, const sampler::Samples& samples,
               std::map<std::string, size_t>& reasons) {
  Json json;
  json["id"] = compilation.id;
  json["method"] = compilation.method;
  json["samples"] = samples.countIn(compilation.id);
  json["calls"] = rows(compilation.calls, [&](const Call& call) {
    size_t reason = reasons.try_emplace(call.reason, reasons.size()).first->second;
    return row(call.depth, call.callee, call.place.bci, call.place.line, call.place.position, int{call.isInlined},
               reason);
  });
  json["allocations"] = rows(compilation.allocations, [](const Allocation& it) {
    return row(standardText(it.fate.className), it.place.method, it.place.bci, it.place.line, it.place.position,
               it.fate.fate, standardText(it.fate.reason));
  });
  return json;
}

Json runOf(const Data& data, const sampler::Samples& samples) {
  Json json;
  json["command"] = commandLine();
  json["filter"] = standardText(flags::PrintFilter);
  json["endMs"] = log::uptimeNanos() / 1'000'000;
  json["lostEvents"] = data.lostEvents;
  json["otherSamples"] = row(samples.interpreter, samples.compilers, samples.runtime);
  json["methods"] = rows(data.methods, [](const MethodData& method) {
    return row(standardText(method.name), standardText(method.descriptor), method.bytecodeBytes);
  });
  std::map<std::string, size_t> reasons;
  json["compilations"] = rows(data.compilations, [&](const auto& it) { return summaryOf(it, samples, reasons); });
  for (const auto& [reason, index] : reasons) json["reasons"][index] = reason;
  return json;
}

Json assemblyOf(const CodeCopy& code, int id, const sampler::Samples& samples) {
  auto hits = samples.inCode.contains(id) ? samples.inCode.at(id) : std::map<uint32_t, uint32_t>();
  return rows(code.disassemble(), [&](const AssemblyLine& line) {
    return row(fmt::format("{:x}", line.address), line.text, line.position, line.remark, hits[line.offset]);
  });
}

Json dumpOf(const Data& data, const CompilationData& compilation, const sampler::Samples& samples) {
  const Dump& dump = *compilation.dump;
  Json json;
  json["positions"] = rows(dump.positions, [](Dump::Position it) { return row(it.method, it.bci, it.caller); });
  for (Dump::Position position : dump.positions) {
    Json& listing = json["bytecode"][std::to_string(position.method)];
    if (!listing.is_null()) continue;
    listing = rows(data.methods[position.method].bytecode,
                   [](const BytecodeLine& line) { return row(line.bci, line.sourceLine, standardText(line.text)); });
  }
  json["lines"] = rows(dump.history->lines, [](const PassHistory::Line& line) {
    return row(standardText(line.text), line.position, line.node);
  });
  json["passes"] = rows(dump.history->listings, [](const PassHistory::Listing& it) { return row(it.pass, it.lines); });
  json["llvm"] = rows(dump.llvmLines, [](const ListingLine& line) { return row(line.text, line.position); });
  json["assembly"] = dump.code ? assemblyOf(*dump.code, compilation.id, samples) : Json::array();
  return json;
}

}  // namespace

std::string pageFor(const Data& data, const sampler::Samples& samples) {
  std::string page = kPageBeforeData;
  addElement(page, "run", runOf(data, samples).dump());
  addElement(page, "events", "[" + data.events + "]");
  for (const CompilationData& compilation : data.compilations) {
    if (compilation.dump == nullptr) continue;
    addElement(page, fmt::format("dump-{}", compilation.id), dumpOf(data, compilation, samples).dump());
  }
  return page + kPageAfterData;
}

}  // namespace moka::jit::workbench::report
