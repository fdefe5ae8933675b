// Records in the CodeImage where the references and the frame state's values are, at each call that may reach a
// safepoint or trap.
#pragma once

#include <unordered_map>

#include "jit/baseline/machine_code.h"
#include "jit/ir/scopes.h"
#include "runtime/code/code_image.h"

namespace moka::jit::baseline {

class SiteRecorder {
 public:
  SiteRecorder(const MachineCode& code, CodeImage& image) : code_(code), image_(image) {}

  // Records the call that returns to `returnOffset`, and returns the site's index. `parked` is a register that is saved
  // in the scratch slot during the call.
  size_t recordSafepoint(const MachineInstruction& instruction, uint32_t returnOffset, Register parked = kNoRegister);
  void recordTrap(const MachineInstruction& instruction, const Node* guard, uint32_t returnOffset);

 private:
  Location locationOf(const Node* value);
  Location locationOf(Register reg, bool isReference) const;
  int32_t scopeOf(const FrameState* state);
  void addRoot(Location location) { image_.roots.push_back({location, location}); }
  size_t addSite(const FrameState* state, uint32_t returnOffset, int32_t handler, size_t firstRoot);

  const MachineCode& code_;
  CodeImage& image_;
  const RegisterState* registers_ = nullptr;
  Register parked_ = kNoRegister;
  std::unordered_map<const FrameState*, int32_t> lastScopes_;
  ConstantLocations constants_{image_};
};

}  // namespace moka::jit::baseline
