// The flags, as HotSpotDiagnosticMXBean reads them. None can be changed while the VM runs.
#include <algorithm>

#include "runtime/base/flag_table.h"
#include "runtime/library/management/management.h"

namespace moka::library::management {
namespace {

// As libmanagement_ext lays it out.
struct FlagReport {
  enum class Type : jint { Boolean = 1, String, Long, Double };
  enum class Origin : jint { Default = 1, CommandLine };

  jobject name;
  jvalue value;
  Type type;
  Origin origin;
  uint32_t permissions;
  void* reserved[2];
};

// Libraries read these flags of HotSpot's to learn the layout of objects, or which collector runs.
flags::Bool yes = true;
flags::Bool no = false;
flags::Int alignment = Object::kAlignment;
const flags::Flag kFacts[] = {{"ObjectAlignmentInBytes", &alignment, ""},
                              {"UseCompressedClassPointers", &yes, ""},
                              {"CompactStrings", &yes, ""},
                              {"UseG1GC", &no, ""},
                              {"UseZGC", &no, ""},
                              {"UseShenandoahGC", &no, ""},
                              {"UseJVMCICompiler", &no, ""},
                              {"HeapDumpOnOutOfMemoryError", &no, ""}};

const flags::Flag* findFlag(std::string_view name) {
  for (std::span<const flags::Flag> table : {flags::all(), std::span<const flags::Flag>(kFacts)}) {
    if (auto found = std::ranges::find(table, name, &flags::Flag::name); found != table.end()) return &*found;
  }
  return nullptr;
}

// The strings must outlive the call, so they are made through JNI, as local references of the caller.
FlagReport reportOf(JNIEnv* env, const flags::Flag& flag) {
  auto newText = [&](std::string_view text) { return env->NewStringUTF(std::string(text).c_str()); };
  FlagReport report{};
  report.name = newText(flag.name);
  report.origin = flag.wasSet ? FlagReport::Origin::CommandLine : FlagReport::Origin::Default;
  auto setValue = [&]<typename T>(T* value) {
    if constexpr (std::is_same_v<T, flags::Bool>) {
      report.type = FlagReport::Type::Boolean;
      report.value.z = *value;
    } else if constexpr (std::is_same_v<T, flags::String>) {
      report.type = FlagReport::Type::String;
      report.value.l = newText(*value);
    } else if constexpr (std::is_same_v<T, flags::Double>) {
      report.type = FlagReport::Type::Double;
      report.value.d = *value;
    } else {
      report.type = FlagReport::Type::Long;
      report.value.j = static_cast<jlong>(*value);
    }
  };
  std::visit(setValue, flag.value);
  return report;
}

std::string nameAt(JNIEnv* env, jobjectArray names, jint index) {
  RunningScope running(jni::threadOf(env));
  Object* name = heap::loadElement(jni::handleOf(names).get(), index);
  return name != nullptr ? toUtf8(name) : "";
}

// Null `names` means all flags. The report of an unknown flag has no name. Returns how many are known.
jint getFlags(JNIEnv* env, jobjectArray names, FlagReport* reports, jint count) {
  std::span<const flags::Flag> all = flags::all();
  jint known = 0;
  for (jint i = 0; i < std::min(count, names != nullptr ? env->GetArrayLength(names) : static_cast<jint>(all.size()));
       i++) {
    std::string name = names != nullptr ? nameAt(env, names, i) : std::string(all[i].name);
    const flags::Flag* flag = findFlag(name);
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

void addFlagFunctions(FunctionTable& table) {
  table.set<getFlagNames>(Function::GetVMGlobalNames);
  table.slots[static_cast<size_t>(Function::GetVMGlobals)] = reinterpret_cast<void*>(getFlags);
}

}  // namespace moka::library::management
