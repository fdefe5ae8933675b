// The file of a heap dump, which may be compressed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/base/descriptor_owner.h"
#include "runtime/base/result.h"

namespace moka::heap_dump {

class DumpFile {
 public:
  // Each block is compressed by itself, which lets an analyser seek in the file.
  static constexpr size_t kBlockBytes = size_t{1} << 20;

  // Makes a new file that only its owner may read. It follows no link, and replaces nothing but a regular file.
  Checked<> create(const std::string& path, bool mayOverwrite, int gzipLevel);

  // Appends at most kBlockBytes. After a failure it does nothing, and finish() reports that.
  void write(std::span<const char> block);

  // Closes the file, and returns its size.
  Checked<uint64_t> finish();

 private:
  // The function of the JDK's libzip that makes a whole gzip member from a block. It returns the member's size.
  using Compress = size_t(const char* input, size_t inputBytes, char* output, size_t outputBytes, char* scratch,
                          size_t scratchBytes, int level, const char* comment, const char** failure);

  Checked<> prepareToCompress();
  std::span<const char> compress(std::span<const char> block);

  std::string path_;
  DescriptorOwner file_;
  uint64_t bytes_ = 0;
  std::string failure_;

  int gzipLevel_ = 0;
  Compress* compress_ = nullptr;
  std::vector<char> compressed_;
  std::vector<char> scratch_;
};

}  // namespace moka::heap_dump
