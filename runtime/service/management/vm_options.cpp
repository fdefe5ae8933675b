// The flags, as HotSpotDiagnosticMXBean reads and changes them.
#include "runtime/service/management/vm_options.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "runtime/base/flag_options.h"
#include "runtime/base/host.h"
#include "runtime/base/problem.h"
#include "runtime/service/management/management.h"

namespace moka::library::management {
namespace {

// The description of one flag that the JDK's libmanagement_ext asks for. The layout is that library's.
struct FlagReport {
  enum class Type : jint { Boolean = 1, String, Long, Double };
  enum class Origin : jint { Default = 1, CommandLine = 2, Management = 3, Ergonomic = 6, Attach = 7 };

  jobject name;
  jvalue value;
  Type type;
  Origin origin;
  uint32_t isWritable : 1;
  uint32_t isListed : 1;  // getDiagnosticOptions() returns the flags that are both listed and writable.
  void* reserved[2];
};

// In the order of flags::Origin.
constexpr FlagReport::Origin kOrigins[] = {FlagReport::Origin::Default, FlagReport::Origin::CommandLine,
                                           FlagReport::Origin::Management, FlagReport::Origin::Ergonomic,
                                           FlagReport::Origin::Attach};

// Describes a flag. The strings must outlive this call, so they are made through JNI, as the caller's local references.
FlagReport reportOf(JNIEnv* env, const flags::Flag& flag) {
  auto newText = [&](std::string_view text) { return env->NewStringUTF(std::string(text).c_str()); };
  std::unique_lock lock(flagsMutex);
  FlagReport report{};
  flags::Value value = flag.value();
  report.origin = kOrigins[static_cast<int>(flag.origin())];
  lock.unlock();
  report.name = newText(flag.name);
  report.isWritable = report.isListed = flag.is(flags::kManageable);
  auto setValue = [&]<typename T>(T plain) {
    if constexpr (std::is_same_v<T, flags::Bool>) {
      report.type = FlagReport::Type::Boolean;
      report.value.z = plain;
    } else if constexpr (std::is_same_v<T, flags::String>) {
      report.type = FlagReport::Type::String;
      report.value.l = newText(plain);
    } else if constexpr (std::is_same_v<T, flags::Double>) {
      report.type = FlagReport::Type::Double;
      report.value.d = plain;
    } else {
      report.type = FlagReport::Type::Long;
      report.value.j = static_cast<jlong>(plain);
    }
  };
  std::visit(setValue, value);
  return report;
}

// Converts the value that the bean was given to the flag's type, or returns nothing for a negative number. The JDK has
// filled in the member of `given` that matches the type in the flag's report.
std::optional<flags::Value> valueFor(const flags::Flag& flag, jvalue given) {
  auto convert = [&]<typename T>(T* /*variable*/) -> std::optional<flags::Value> {
    if constexpr (std::is_same_v<T, flags::Bool>) {
      return given.z != 0;
    } else if constexpr (std::is_same_v<T, flags::String>) {
      return flags::String(strdup(textOf(jni::handleOf(given.l)).c_str()));  // Never freed: others may be reading it.
    } else if constexpr (std::is_same_v<T, flags::Double>) {
      return given.d >= 0 ? std::optional<flags::Value>(given.d) : std::nullopt;
    } else {
      return given.j >= 0 ? std::optional<flags::Value>(static_cast<T>(given.j)) : std::nullopt;
    }
  };
  return std::visit(convert, flag.variable);
}

// Gives a manageable flag a value, if that is within its range. Warns if the VM will not follow it.
Checked<> change(Thread& self, flags::Flag& flag, const flags::Value& value, flags::Origin origin) {
  MOKA_TRY(flag.checkRange(value));
  std::unique_lock lock(flagsMutex);
  bool isChanged = flag.value() != value;
  flag.assign(value);
  flag.setBy = origin;
  std::string unheeded = isChanged && flag.isUnheeded() ? flag.asOption() : "";
  lock.unlock();
  SafeScope safe(self);
  if (!unheeded.empty()) host::warn("ignoring " + unheeded);
  return {};
}

// HotSpotDiagnosticMXBean.setVMOption.
Result<void> setFlag(Thread& self, Handle name, jvalue given) {
  flags::Flag* flag = flags::find(textOf(name));
  if (flag == nullptr || !flag->is(flags::kManageable))
    return raise(self, Error::IllegalArgument, "This flag is not writeable.");
  std::optional<flags::Value> value = valueFor(*flag, given);
  if (!value) return raise(self, Error::IllegalArgument, "{} error: the value must not be negative", flag->name);
  Checked<> changed = change(self, *flag, *value, flags::Origin::Management);
  if (!changed) return raiseMessage(self, Error::IllegalArgument, changed.error().message);
  return {};
}

std::string nameAt(JNIEnv* env, jobjectArray names, jint index) {
  RunningScope running(jni::threadOf(env));
  Object* name = heap::loadElement(jni::handleOf(names).get(), index);
  return name != nullptr ? toUtf8(name) : "";
}

// Fills in a report for each of the named flags, or for all flags if `names` is null. An unknown flag gets a report
// with no name. Returns how many of the flags are known.
jint getFlags(JNIEnv* env, jobjectArray names, FlagReport* reports, jint count) {
  std::span<const flags::Flag> all = flags::all();
  jint known = 0;
  for (jint i = 0; i < std::min(count, names != nullptr ? env->GetArrayLength(names) : static_cast<jint>(all.size()));
       i++) {
    std::string name = names != nullptr ? nameAt(env, names, i) : std::string(all[i].name);
    const flags::Flag* flag = flags::find(name);
    reports[i] = flag != nullptr ? reportOf(env, *flag) : FlagReport{};
    known += flag != nullptr ? 1 : 0;
  }
  return known;
}

Result<Handle> getFlagNames(Thread& self) {
  std::vector<std::string> names;
  for (const flags::Flag& flag : flags::all()) names.emplace_back(flag.name);
  return newStringArray(self, names);
}

}  // namespace

Checked<> changeFlag(Thread& self, std::string_view name, std::string_view text, flags::Origin origin) {
  flags::Flag* flag = flags::find(name);
  if (flag == nullptr) return problem("flag {} does not exist", name);
  if (!flag->is(flags::kManageable)) return problem("flag '{}' cannot be changed: it is not manageable", name);
  return change(self, *flag, MOKA_TRY(flags::parseFor(*flag, text)), origin);
}

void addFlagFunctions(FunctionTable& table) {
  table.set<getFlagNames>(Function::GetVMGlobalNames);
  table.set<setFlag>(Function::SetVMGlobal);
  table.slots[static_cast<size_t>(Function::GetVMGlobals)] = reinterpret_cast<void*>(getFlags);
}

}  // namespace moka::library::management
