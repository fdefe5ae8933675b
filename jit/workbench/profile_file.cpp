#include "jit/workbench/profile_file.h"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/base/problem.h"

namespace moka::jit::workbench {
namespace {

// Not ordered_json, which copies values recursively as it parses, so that a deeply nested file would overflow the
// stack.
using Json = nlohmann::json;

constexpr const char* kFormat = "moka-profile";
constexpr int kVersion = 1;
constexpr uintmax_t kMaxMegabytes = 256;

Json toJson(const SavedMethod& method) {
  Json json;
  json["method"] = method.name;
  json["level"] = method.level;
  if (method.uses != 0) json["uses"] = method.uses;
  if (method.size != 0) json["size"] = method.size;
  if (method.work != 0) json["work"] = method.work;
  if (method.hasProfile) json["calls"] = method.invocations;
  for (const auto& [bci, counts] : method.branches) json["branches"].push_back(Json::array({bci, counts}));
  for (const auto& [bci, others, nulls, classes] : method.types) {
    Json& site = json["types"].emplace_back(Json::array({bci, others, nulls}));
    for (const auto& [name, count] : classes) site.insert(site.end(), {name, count});
  }
  if (!method.linked.empty()) json["linked"] = method.linked;
  for (const auto& [bci, reason] : method.failures) json["failures"].push_back(Json::array({bci, reason}));
  return json;
}

// This and the functions below read the parts of a line. They throw Json::exception if a value has the wrong shape.
uint32_t countIn(const Json& json) { return static_cast<uint32_t>(json.get_ref<const Json::number_unsigned_t&>()); }

const Json::array_t& listIn(const Json& object, const char* key) {
  static const Json::array_t kEmpty;
  return object.contains(key) ? object.at(key).get_ref<const Json::array_t&>() : kEmpty;
}

SavedMethod methodIn(const Json& json) {
  SavedMethod method;
  method.name = json.at("method").get<std::string>();
  method.level = countIn(json.at("level"));
  if (json.contains("uses")) method.uses = countIn(json.at("uses"));
  if (json.contains("size")) method.size = countIn(json.at("size"));
  if (json.contains("work")) method.work = countIn(json.at("work"));
  method.hasProfile = json.contains("calls");
  if (method.hasProfile) method.invocations = countIn(json.at("calls"));
  for (const Json& site : listIn(json, "branches")) {
    method.branches.push_back({countIn(site.at(0)), {}});
    for (const Json& count : site.at(1)) method.branches.back().counts.push_back(countIn(count));
  }
  for (const Json& site : listIn(json, "types")) {
    method.types.push_back({countIn(site.at(0)), countIn(site.at(1)), countIn(site.at(2)), {}});
    for (size_t i = 3; i < site.size(); i += 2) {
      method.types.back().classes.emplace_back(site.at(i).get<std::string>(), countIn(site.at(i + 1)));
    }
  }
  for (const Json& bci : listIn(json, "linked")) method.linked.push_back(countIn(bci));
  for (const Json& it : listIn(json, "failures"))
    method.failures.emplace_back(countIn(it.at(0)), it.at(1).get<std::string>());
  return method;
}

SavedClass classIn(const Json& json) {
  SavedClass saved{json.at("class").get<std::string>(), json.at("fingerprint").get<std::string>(), {}};
  for (const Json& method : listIn(json, "methods")) saved.methods.push_back(methodIn(method));
  return saved;
}

// Returns the next line that is not blank, without the white space around it, or an empty string at the end of the
// file.
std::string readLine(std::istream& file, int& lineNumber) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr const char* kSpace = " \t\r";
  for (std::string line; std::getline(file, line);) {
    if (++lineNumber == 1 && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    line.erase(line.find_last_not_of(kSpace) + 1);
    if (!line.empty()) return line.substr(line.find_first_not_of(kSpace));
  }
  return {};
}

// Parses the header line, and then one line for each class.
ProfileFile readLines(std::istream& file) {
  int number = 0;
  Json header = Json::parse(readLine(file, number), nullptr, false);
  if (!header.is_object() || header["format"] != kFormat || !header["version"].is_number()) {
    return {Problem{"it is not a profile"}};
  }
  if (header["version"] != kVersion) {
    return {.classes = problem("it has version {}, and this Moka reads version {}", header["version"].dump(), kVersion),
            .isOfOtherVersion = true};
  }
  std::vector<SavedClass> classes;
  Checksum checksum;
  for (std::string line; !(line = readLine(file, number)).empty();) {
    checksum.add(line);
    try {
      classes.push_back(classIn(Json::parse(line)));
    } catch (const Json::exception&) {
      return {problem("line {} is damaged", number)};
    }
  }
  bool isIntact = !header.contains("checksum") || header["checksum"] == checksum.text();
  if (!isIntact) return {Problem{"it is damaged or incomplete: its checksum does not match"}};
  return {std::move(classes)};
}

}  // namespace

std::string Checksum::text() const { return fmt::format("{:016x}", hash_); }

std::string profileText(const std::vector<SavedClass>& classes) {
  std::string lines;
  Checksum checksum;
  for (const SavedClass& saved : classes) {
    Json json;
    json["class"] = saved.name;
    json["fingerprint"] = saved.fingerprint;
    for (const SavedMethod& method : saved.methods) json["methods"].push_back(toJson(method));
    std::string line = json.dump();
    checksum.add(line);
    lines += line + "\n";
  }
  Json header;
  header["format"] = kFormat;
  header["version"] = kVersion;
  header["checksum"] = checksum.text();
  return header.dump() + "\n" + lines;
}

ProfileFile readProfileFile(const std::string& path) {
  std::error_code error;
  uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return {Problem{error == std::errc::not_supported ? "it is not a regular file" : error.message()}};
  if (size >> 20 >= kMaxMegabytes) return {problem("it is not smaller than {} MB", kMaxMegabytes)};
  std::ifstream file(path);
  if (!file) return {Problem{std::strerror(errno)}};
  return readLines(file);
}

}  // namespace moka::jit::workbench
