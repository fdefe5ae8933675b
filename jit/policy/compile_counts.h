// Counts how compilations end, for sun.management's compilation bean.
#pragma once

#include "jit/policy/compile_queue.h"

namespace moka::jit {

void countInstalled(const CompileTask& task, const CodeImage& image);
void countRefused(const CompileTask& task);
void countDiscarded(const CompileTask& task);  // The code was out of date before it could be installed.

}  // namespace moka::jit
