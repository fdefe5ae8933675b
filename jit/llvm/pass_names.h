// The passes that -XX:LLVMPipeline can name.
#pragma once

#include <string>

namespace moka::jit::top_tier {

// A line for each kind of pass, such as function and loop passes.
std::string describePasses();

}  // namespace moka::jit::top_tier
