// The rows of flags.h as data, for the code that sets, checks or lists flags by name.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "runtime/base/flags.h"
#include "runtime/base/result.h"

namespace moka::flags {

using Value = std::variant<Bool, Int, Size, Double, String>;

// The values that a numeric flag accepts. Both bounds are included.
struct Range {
  static constexpr int64_t kUnbounded = INT64_MAX;

  int64_t min = 0;
  int64_t max = kUnbounded;
  int64_t step = 1;               // A whole number must be a multiple of this.
  bool allowsZero = false;        // Zero is accepted although it is below `min`. It means that the VM chooses.
  const char* refusal = nullptr;  // Replaces the usual error message. {} in it stands for the value.

  constexpr Range inStepsOf(int64_t multiple) const { return {min, max, multiple, allowsZero, refusal}; }
  constexpr Range orZero() const { return {min, max, step, true, refusal}; }
  constexpr Range refusedWith(const char* message) const { return {min, max, step, allowsZero, message}; }

  bool isRestricted() const { return min != 0 || max != kUnbounded || step != 1; }
  bool contains(const Value& value) const;  // True of any switch or text.
};

// flags.h explains these.
enum Trait : uint8_t { kObeyed = 1, kFixed = 2, kRecorded = 4, kManageable = 8 };

// Where a flag's value came from. Ergonomic means that the VM chose a value other than the default, and
// Attach that a tool such as jcmd has set it.
enum class Origin : uint8_t { Default, CommandLine, Management, Ergonomic, Attach };

struct Flag {
  std::string_view name;
  std::variant<Bool*, Int*, Size*, Double*, String*> variable;
  Value byDefault;
  Range range;
  uint8_t traits;
  const char* help;
  Origin setBy = Origin::Default;  // Never Ergonomic, which origin() works out.
  bool wasOverruled = false;       // The flag is fixed, and an option gave it a value that is not true of Moka.

  bool is(Trait trait) const { return (traits & trait) != 0; }
  Value value() const;
  void assign(Value newValue) const;  // Makes no check of the range.
  Origin origin() const;
  // Whether a fixed or recorded flag was given a value that the VM does not follow.
  bool isUnheeded() const;
  // The option that would give the flag its present value, such as "-XX:+UseTLAB".
  std::string asOption() const;

  // Fails, with the message for the user, if the value is outside the flag's range.
  Checked<> checkRange(const Value& candidate) const;
  Problem refusalOf(const Value& candidate) const;
  // The range in words that can follow "it must be", such as "0 to 4".
  std::string describeRange() const;
};

// A heading of the table, and the flags under it.
struct Section {
  std::string_view title;
  std::span<const Flag> flags;
};

// All flags, and all sections, in the order of the table.
std::span<Flag> all();
std::vector<Section> sections();

Flag* find(std::string_view name);  // Null if there is none.
// Whether an option or the management bean has set the flag, which must exist.
bool wasSet(std::string_view name);

// Gives every flag its default again.
void reset();

// A value as -XX:+PrintFlagsFinal shows it.
std::string textOf(const Value& value);
// A size as a user would write it, such as "240m".
std::string shortSize(Size size);

}  // namespace moka::flags
