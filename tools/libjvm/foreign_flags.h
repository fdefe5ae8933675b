// HotSpot's -XX flags for parts that Moka does not have.
#pragma once

#include <cstdint>
#include <string>

namespace moka {

enum class ForeignFlag : uint8_t {
  Unknown,
  Tuning,    // Changes only how HotSpot does its work.
  Unheeded,  // Asks for something that the user would miss, but the program would not.
  Refused,   // The program might behave differently without it.
};

ForeignFlag classifyForeignFlag(const std::string& name);

}  // namespace moka
