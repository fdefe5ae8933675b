// The file of a heap dump. Threads of its own compress and write each block while the dumper fills the next ones.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "runtime/base/descriptor_owner.h"
#include "runtime/service/heap_dump/gzip.h"

namespace moka::heap_dump {

class DumpFile {
 public:
  static constexpr size_t kBlockBytes = size_t{1} << 20;
  using Buffer = std::vector<char>;  // Of kBlockBytes.

  // Makes a new file that only its owner may read. It follows no link, and replaces nothing but a regular file. If this
  // succeeds, finish() must be called.
  Checked<> create(const std::string& path, bool mayOverwrite, int gzipLevel);

  // Appends the first `bytes` of the buffer, and returns another to fill. finish() reports any failure.
  Buffer write(Buffer buffer, size_t bytes);

  // Closes the file once all is written, and returns its size.
  Checked<uint64_t> finish();

 private:
  struct Block {
    Buffer buffer;
    size_t bytes;
    uint64_t number;
  };

  void startWriters();
  void keepWriting(std::optional<Gzip> gzip);
  void writeOldestBlock(std::unique_lock<std::mutex>& lock, std::optional<Gzip>& gzip);
  void reserveAhead();
  Checked<> writeAt(uint64_t offset, std::span<const char> bytes) const;

  std::string path_;
  DescriptorOwner file_;
  std::optional<Gzip> gzip_;
  std::vector<std::thread> writers_;

  // The writers are unknown to the VM, so the mutex has no rank. It guards all that follows.
  std::mutex mutex_;
  std::condition_variable hasChanged_;
  std::deque<Block> waiting_;
  std::vector<Buffer> spare_;
  uint64_t blocksTaken_ = 0;
  uint64_t blocksPlaced_ = 0;  // Those whose place in the file is known, which depends on the sizes of all before.
  uint64_t bytesPlaced_ = 0;
  uint64_t bytesReserved_ = 0;
  bool isFinishing_ = false;
  std::string failure_;
};

}  // namespace moka::heap_dump
