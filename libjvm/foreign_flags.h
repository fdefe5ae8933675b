// Classifies the -XX flags of HotSpot that Moka does not obey. The class decides whether such a flag is accepted
// silently, accepted with a warning, or refused.
#pragma once

#include <cstdint>
#include <string>

namespace moka {

enum class ForeignFlag : uint8_t {
  Unknown,
  Idle,     // Accepted silently: it would change nothing even on HotSpot's serial collector.
  Absent,   // Asks for a feature that Moka lacks. It gives a warning, unless it is turned off.
  Tuning,   // Always gives a warning, since any value of it might change a measurement.
  Refused,  // An error unless it is turned off, since the program might go wrong if it were ignored.
};

ForeignFlag classifyForeignFlag(const std::string& name);

}  // namespace moka
