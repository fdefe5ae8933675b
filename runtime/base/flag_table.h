// The flags as data, for code that lists them.
#pragma once

#include <span>
#include <variant>

#include "runtime/base/flags.h"

namespace moka::flags {

using Value = std::variant<Bool, Int, Size, Double, String>;

enum class Origin : uint8_t { Default, CommandLine, Management, Ergonomic };

struct Flag {
  enum class Role : uint8_t { Obeyed, Fixed, Recorded };  // descriptive_flags.h explains the last two.

  std::string_view name;
  std::variant<Bool*, Int*, Size*, Double*, String*> variable;
  const char* help;
  Role role = Role::Obeyed;
  Value byDefault = value();
  Origin setBy = Origin::Default;  // Never Ergonomic.
  bool wasOverruled = false;       // A fixed flag was given a value that is not true of Moka.

  Value value() const;
  void assign(Value newValue) const;
  Origin origin() const;  // Ergonomic if the VM chose a value other than the default.
  // Whether HotSpotDiagnosticMXBean may change it while the VM runs.
  bool isManageable() const;
  // Whether it was given a value that the VM does not follow.
  bool isUnheeded() const;
  std::string asOption() const;
};

std::span<Flag> all();
Flag* find(std::string_view name);  // Null if there is none.
bool wasSet(std::string_view name);

// Gives every flag its default again.
void reset();

// On one line, as options: those that were set, and the heap sizes.
void printSet();

}  // namespace moka::flags
