// The list of the boot classes that a program loads first, with which its next run reads them ahead. It holds only
// names, so one that is out of date does no harm.
#pragma once

#include "jit/aot/store.h"

namespace moka::jit::aot {

class ClassList {
 public:
  explicit ClassList(Store& store) : store_(store) {}

  void startReadingAhead();
  // Replaces the list if this run has loaded more classes than it has.
  void update();

 private:
  Store& store_;
  int64_t savedLength_ = 0;
};

}  // namespace moka::jit::aot
