// Gathers the options that are accepted but not obeyed, for the one warning that names them all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace moka {

class UnheededOptions {
 public:
  // Records an option that never has an effect.
  void add(std::string_view option) { options_.push_back({"", std::string(option)}); }
  // Records a -XX flag that was given, where `setting` is what follows "-XX:". warn() decides whether it is obeyed.
  // Only the last setting of a flag counts.
  void noteFlag(std::string_view name, std::string_view setting);

  // Prints the warning, if any option is unheeded. Call it once the flags are final.
  void warn() const;

 private:
  struct Option {
    std::string flag;  // The flag's name, or empty for an option from add().
    std::string text;
  };

  std::vector<Option> options_;
};

}  // namespace moka
