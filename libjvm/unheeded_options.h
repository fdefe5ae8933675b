// Gathers the options that are accepted but not obeyed, for the one warning that names them all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace moka {

class UnheededOptions {
 public:
  void add(std::string_view option) { options_.push_back({"", std::string(option)}); }
  // For every -XX flag that is given, with what follows "-XX:". Only the last setting of a flag counts.
  void noteFlag(std::string_view name, std::string_view setting);

  // Once the flags are final.
  void warn() const;

 private:
  struct Option {
    std::string flag;  // Empty for an option that is known to be unheeded.
    std::string text;
  };

  std::vector<Option> options_;
};

}  // namespace moka
