// Reads and writes the file of -XX:SaveProfile and -XX:LoadProfile. docs/workbench.md has the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/result.h"

namespace moka::jit::workbench {

// One method's entry, as the file has it. The file may be old or edited, so check each bci and name before using it.
struct SavedMethod {
  struct Counts {
    uint32_t bci;
    std::vector<uint32_t> counts;
  };
  struct Types {
    uint32_t bci;
    uint32_t others;
    uint32_t nulls;
    std::vector<std::pair<std::string, uint32_t>> classes;
  };

  std::string name;  // With its descriptor.
  uint32_t level = 0;
  uint32_t uses = 0;  // How much its optimised code was used, counted in calls.
  uint32_t size = 0;  // This and `work` are the size and workPerCall of its CodeEstimate.
  uint32_t work = 0;
  uint32_t invocations = 0;
  bool hasProfile = false;
  std::vector<Counts> branches;
  std::vector<Types> types;
  std::vector<uint32_t> linked;  // The bcis of the sites and constants that were resolved.
  std::vector<std::pair<uint32_t, std::string>> failures;
};

struct SavedClass {
  std::string name;
  std::string fingerprint;
  std::vector<SavedMethod> methods;
};

// A 64-bit FNV-1a hash. The file format depends on this exact function.
class Checksum {
 public:
  void add(std::string_view bytes) {
    for (char byte : bytes) hash_ = (hash_ ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  }
  std::string text() const;

 private:
  uint64_t hash_ = 0xcbf29ce484222325;
};

// Returns the whole text of a profile file that holds these classes.
std::string profileText(const std::vector<SavedClass>& classes);

// The result of reading a profile file.
struct ProfileFile {
  Checked<std::vector<SavedClass>> classes;  // Or why the file cannot be used.
  bool isOfOtherVersion = false;             // The file is a profile, but in another version of the format.
};

ProfileFile readProfileFile(const std::string& path);

}  // namespace moka::jit::workbench
