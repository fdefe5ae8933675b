// Finds the bytecodes from which a subroutine can still reach its ret. An exception, a goto or an outer subroutine's
// ret can leave it earlier, and the block map stops copying code there.
//
// A wrong answer costs only code size or a trap, because a compiled ret checks its return address.
#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/object/method.h"

namespace moka::jit {

class SubroutineExtents {
 public:
  explicit SubroutineExtents(const Method& method) : method_(method) {}

  // Whether the subroutine that starts at `entry` can return from `bci`.
  bool canReturn(int entry, int bci);

 private:
  static constexpr int kNoLocal = -1;

  int localOfReturnAddress(int entry) const;
  void findPredecessors();
  std::vector<bool> findPathsToRet(int local) const;

  const Method& method_;
  std::vector<std::vector<int>> predecessors_;               // By bci, without exception edges.
  std::vector<int> rets_;                                    // Their bcis.
  std::unordered_map<int, std::vector<bool>> reachesRetOf_;  // By local, then by bci.
};

}  // namespace moka::jit
