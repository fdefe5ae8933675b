// Compresses the blocks of a heap dump. Each becomes a whole gzip member, which lets an analyser seek in the file.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/base/result.h"

namespace moka::heap_dump {

// One thread at a time may use it. A copy has memory of its own.
class Gzip {
 public:
  static Checked<Gzip> forBlocks(size_t blockBytes, int level);

  // The result lasts until the next call.
  Checked<std::span<const char>> compress(std::span<const char> block, bool isFirst);

 private:
  using Compress = size_t(const char* input, size_t inputBytes, char* output, size_t outputBytes, char* scratch,
                          size_t scratchBytes, int level, const char* comment, const char** failure);

  Compress* compress_ = nullptr;
  int level_ = 0;
  std::string firstComment_;
  std::vector<char> output_;
  std::vector<char> scratch_;
};

}  // namespace moka::heap_dump
