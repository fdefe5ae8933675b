// Lets a unit test run under flags of its own.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/flag_options.h"
#include "runtime/base/flag_rules.h"
#include "runtime/base/flag_table.h"

namespace moka {

// Gives the flags back the values that they had, since all unit tests share them.
class FlagsRestorer {
 public:
  FlagsRestorer() {
    for (const flags::Flag& flag : flags::all()) values_.push_back(flag.value());
  }
  ~FlagsRestorer() {
    flags::reset();
    for (size_t i = 0; i < values_.size(); i++) flags::all()[i].assign(values_[i]);
  }

 private:
  std::vector<flags::Value> values_;
};

// Takes the settings as a start of the VM would. Returns the error message, or "accepted".
inline std::string startWith(const std::vector<std::string>& settings) {
  flags::reset();
  for (const std::string& setting : settings) {
    if (Checked<> result = flags::set(setting); !result) return result.error().message;
  }
  Checked<> result = flags::finish();
  return result ? "accepted" : result.error().message;
}

}  // namespace moka
