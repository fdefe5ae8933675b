// Decides which of the given flags have no effect, and warns of them.
#include "libjvm/unheeded_options.h"

#include "libjvm/foreign_flags.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/object/compile_commands.h"

namespace moka {
namespace {

// Whether a flag that Moka normally obeys has no effect this time. hashCode=1 and 4 ask for hashes made from addresses,
// which Moka does not have, and CompileThreshold counts only if a method is compiled once.
bool isOwnFlagUnheeded(std::string_view name) {
  bool asksForAddresses = flags::hashCode == 1 || flags::hashCode == 4;
  return (name == "hashCode" && asksForAddresses) || (name == "CompileThreshold" && !flags::hasOneCompiledLevel());
}

bool isFlagUnheeded(const std::string& name, bool isTurnedOff) {
  const flags::Flag* flag = flags::find(name);
  if (flag != nullptr && flag->is(flags::kObeyed)) return isOwnFlagUnheeded(name);
  ForeignFlag kind = classifyForeignFlag(name);
  if (kind == ForeignFlag::Idle) return false;
  if (flag != nullptr) return flag->isUnheeded();
  return kind == ForeignFlag::Tuning || !isTurnedOff;
}

}  // namespace

void UnheededOptions::noteFlag(std::string_view name, std::string_view setting) {
  std::erase_if(options_, [&](const Option& earlier) { return earlier.flag == name; });
  options_.push_back({std::string(name), std::string("-XX:").append(setting)});
}

void UnheededOptions::warn() const {
  std::string list;
  for (const auto& [flag, text] : options_) {
    if (flag.empty() || isFlagUnheeded(flag, text.starts_with("-XX:-"))) list += " " + text;
  }
  for (const std::string& command : compile_commands::unheeded()) list += " -XX:CompileCommand=" + command;
  if (!list.empty()) host::warn("ignoring" + list);
}

}  // namespace moka
