// HotSpot's -XX flags for parts that Moka does not have.
#pragma once

#include <cstdint>
#include <string>

namespace moka {

enum class ForeignFlag : uint8_t {
  Unknown,
  Idle,     // Neither a program nor a measurement would notice it, even on HotSpot's serial collector.
  Absent,   // Turns on something that Moka lacks, so turning it off asks for nothing.
  Tuning,   // Any value of it might change a measurement.
  Refused,  // The program might go wrong without it.
};

ForeignFlag classifyForeignFlag(const std::string& name);

}  // namespace moka
