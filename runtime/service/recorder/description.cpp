// Writes the table of types as the record that describes them to a reader. That is a tree like one of XML, whose names
// and values are indices into a list of texts.
#include <fmt/core.h>

#include <ctime>

#include "runtime/service/recorder/type_table.h"

namespace moka::recorder {
namespace {

struct Element {
  std::string name;
  std::map<std::string, std::string> attributes{};
  std::vector<Element> children{};
};

bool isAnnotation(Type type) { return type >= Type::Label && type <= Type::Unsigned; }
bool isContentType(Type type) { return type >= Type::Timestamp && type <= Type::Unsigned; }
bool isEvent(Type type) { return type >= Type::ExecutionSample; }
bool isConstant(Type type) { return type >= Type::Thread && !isEvent(type); }
bool isOnlyText(Type type) { return type >= Type::Symbol && !isEvent(type); }

std::string idOf(Type type) { return std::to_string(static_cast<int>(type)); }

Element annotation(Type type) { return {"annotation", {{"class", idOf(type)}}}; }
Element annotation(Type type, const char* value) { return {"annotation", {{"class", idOf(type)}, {"value", value}}}; }

std::vector<Element> annotationsOf(Unit unit) {
  switch (unit) {
    case Unit::None: return {};
    case Unit::Tick: return {annotation(Type::Timestamp, "TICKS")};
    case Unit::EpochMillis: return {annotation(Type::Timestamp, "MILLISECONDS_SINCE_EPOCH")};
    case Unit::Ticks: return {annotation(Type::Timespan, "TICKS")};
    case Unit::Nanos: return {annotation(Type::Timespan, "NANOSECONDS")};
    case Unit::Millis: return {annotation(Type::Timespan, "MILLISECONDS")};
    case Unit::Bytes: return {annotation(Type::DataAmount, "BYTES")};
    case Unit::Address: return {annotation(Type::MemoryAddress), annotation(Type::Unsigned)};
    case Unit::Share: return {annotation(Type::Percentage)};
  }
  return {};
}

Element describe(const FieldInfo& field) {
  Element element{"field", {{"name", field.name}, {"class", idOf(field.type)}}, annotationsOf(field.unit)};
  if (isConstant(field.type)) element.attributes["constantPool"] = "true";
  if (field.isArray) element.attributes["dimension"] = "1";
  if (field.label != nullptr) element.children.push_back(annotation(Type::Label, field.label));
  return element;
}

Element describe(Type type, const TypeInfo& info) {
  Element element{"class", {{"name", info.name}, {"id", idOf(type)}}};
  if (isAnnotation(type)) element.attributes["superType"] = "java.lang.annotation.Annotation";
  if (isEvent(type)) element.attributes["superType"] = "jdk.jfr.Event";
  if (isOnlyText(type)) element.attributes["simpleType"] = "true";
  for (const FieldInfo& field : info.fields) element.children.push_back(describe(field));
  if (isContentType(type)) element.children.push_back(annotation(Type::ContentType));
  if (info.label != nullptr) element.children.push_back(annotation(Type::Label, info.label));
  if (!isEvent(type)) return element;
  Element& category = element.children.emplace_back(annotation(Type::Category));
  for (size_t i = 0; i < info.category.size(); i++) category.attributes[fmt::format("value-{}", i)] = info.category[i];
  return element;
}

// The time zone in which a reader shows times.
Element region() {
  std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return {"region", {{"locale", "en_US"}, {"gmtOffset", std::to_string(local.tm_gmtoff * 1000)}}};
}

class TreeWriter {
 public:
  void write(const Element& element) {
    writeIndexOf(element.name);
    tree_.number(element.attributes.size());
    for (const auto& [name, value] : element.attributes) {
      writeIndexOf(name);
      writeIndexOf(value);
    }
    tree_.number(element.children.size());
    for (const Element& child : element.children) write(child);
  }

  void appendTo(Encoder& record) const {
    record.number(indices_.size());
    record.append(texts_);
    record.append(tree_);
  }

 private:
  void writeIndexOf(const std::string& text) {
    auto [entry, isNew] = indices_.try_emplace(text, indices_.size());
    if (isNew) texts_.text(text);
    tree_.number(entry->second);
  }

  std::map<std::string, size_t> indices_;
  Encoder texts_;
  Encoder tree_;
};

Encoder makeRecord() {
  constexpr uint64_t kVersion = 1;  // It is the same in every chunk, so a reader need parse only one copy.
  Element types{"metadata"};
  for (const auto& [type, info] : typeTable()) types.children.push_back(describe(type, info));
  TreeWriter writer;
  writer.write({"root", {}, {types, region()}});
  Encoder record;
  record.number(static_cast<uint64_t>(Type::DescriptionRecord));
  record.number(0);  // Its start and its duration.
  record.number(0);
  record.number(kVersion);
  writer.appendTo(record);
  return record;
}

}  // namespace

const Encoder& descriptionRecord() {
  static const Encoder kRecord = makeRecord();
  return kRecord;
}

}  // namespace moka::recorder
