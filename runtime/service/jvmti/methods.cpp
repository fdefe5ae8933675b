// What agents can ask about methods.
#include <algorithm>
#include <map>

#include "runtime/library/members.h"
#include "runtime/object/local_types.h"
#include "runtime/service/jvmti/attributes.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

Outcome<> requireCode(const Method& method) { return method.isNative() ? JVMTI_ERROR_NATIVE_METHOD : Outcome<>(); }

Outcome<> getName(Call /*call*/, Method& method, char** name, char** signature, char** generic) {
  AgentMemory memory;
  if (name != nullptr) *name = memory.copy(method.name);
  if (signature != nullptr) *signature = memory.copy(method.descriptor);
  if (generic != nullptr) *generic = copyOfText(memory, *method.version, method.attribute("Signature"));
  return memory.handOver();
}

Outcome<> getHolder(Call call, Method& method, jclass& holder) {
  holder = localReference<jclass>(call.self, method.holder.get());
  return {};
}

Outcome<> getModifiers(Call /*call*/, Method& method, jint& modifiers) {
  modifiers = method.flags & library::kMethodModifiers;
  return {};
}

template <uint16_t Method::*kSlots>
Outcome<> getSlotCount(Call /*call*/, Method& method, jint& count) {
  MOKA_TRY(requireCode(method));
  count = method.*kSlots;
  return {};
}

Outcome<> getLocations(Call /*call*/, Method& method, jlocation& first, jlocation& last) {
  MOKA_TRY(requireCode(method));
  first = method.codeLength > 0 ? 0 : -1;
  last = method.codeLength - 1;
  return {};
}

Outcome<> getBytecodes(Call /*call*/, Method& method, jint& count, unsigned char*& bytes) {
  MOKA_TRY(requireCode(method));
  count = method.codeLength;
  return giveItems(method.code(), bytes);
}

// Calls `read` for each row of the method's tables of that name, of which it may have several.
template <typename Read>
void forEachRow(const Method& method, std::string_view tableName, Read read) {
  for (Bytes table : method.codeAttributes().findAll(method.pool(), tableName)) {
    ByteReader reader(table);
    for (int rows = reader.u2(); rows > 0 && !reader.atEnd(); rows--) read(reader);
  }
}

Outcome<> getLineNumbers(Call /*call*/, Method& method, jint& count, jvmtiLineNumberEntry*& list) {
  MOKA_TRY(requireCode(method));
  std::vector<jvmtiLineNumberEntry> lines;
  forEachRow(method, "LineNumberTable", [&](ByteReader& row) { lines.push_back({row.u2(), row.u2()}); });
  return lines.empty() ? JVMTI_ERROR_ABSENT_INFORMATION : giveList(lines, count, list);
}

// A class that was compiled with -g has the table even in a method that has no variable.
bool hasVariableTables(const ClassVersion& version) {
  return std::ranges::any_of(version.methods, [](const Method& method) {
    return method.codeAttribute("LocalVariableTable").data() != nullptr;
  });
}

Outcome<> getLocalVariables(Call /*call*/, Method& method, jint& count, jvmtiLocalVariableEntry*& list) {
  MOKA_TRY(requireCode(method));
  const ClassVersion& version = *method.version;
  if (!hasVariableTables(version)) return JVMTI_ERROR_ABSENT_INFORMATION;
  std::map<std::pair<int, int>, int> genericTypes;  // By start and slot.
  for (LocalVariable generic : localVariablesOf(method, "LocalVariableTypeTable"))
    genericTypes[{generic.start, generic.slot}] = generic.type;
  AgentMemory memory;
  std::vector<jvmtiLocalVariableEntry> entries;
  for (LocalVariable variable : localVariablesOf(method)) {
    if (version.pool->tag(variable.name) != PoolTag::Utf8 || version.pool->tag(variable.type) != PoolTag::Utf8)
      continue;
    entries.push_back({variable.start, variable.length, copyOfText(memory, version, variable.name),
                       copyOfText(memory, version, variable.type),
                       copyOfText(memory, version, genericTypes[{variable.start, variable.slot}]), variable.slot});
  }
  count = static_cast<jint>(entries.size());
  list = memory.copy<jvmtiLocalVariableEntry>(entries);
  return memory.handOver();
}

Outcome<> isNative(Call /*call*/, Method& method, jboolean& result) {
  result = method.isNative();
  return {};
}

Outcome<> isMethodSynthetic(Call /*call*/, Method& method, jboolean& result) {
  result = isSynthetic(method.flags, method.attribute("Synthetic"));
  return {};
}

Outcome<> isObsolete(Call /*call*/, Method& method, jboolean& result) {
  result = method.isObsolete();
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(GetBytecodes, GetLineNumbers);
  fill<getName, kStartOrLive>(table.GetMethodName);
  fill<getHolder, kStartOrLive>(table.GetMethodDeclaringClass);
  fill<getModifiers, kStartOrLive>(table.GetMethodModifiers);
  fill<getSlotCount<&Method::maxLocals>, kStartOrLive>(table.GetMaxLocals);
  fill<getSlotCount<&Method::argumentSlots>, kStartOrLive>(table.GetArgumentsSize);
  fill<getLocations, kStartOrLive>(table.GetMethodLocation);
  fill<getBytecodes, kStartOrLive, GetBytecodes>(table.GetBytecodes);
  fill<getLineNumbers, kStartOrLive, GetLineNumbers>(table.GetLineNumberTable);
  fill<getLocalVariables, kLive, AccessLocalVariables>(table.GetLocalVariableTable);
  fill<isNative, kStartOrLive>(table.IsMethodNative);
  fill<isMethodSynthetic, kStartOrLive, GetSyntheticAttribute>(table.IsMethodSynthetic);
  fill<isObsolete, kStartOrLive>(table.IsMethodObsolete);
});

}  // namespace
}  // namespace moka::jvmti
