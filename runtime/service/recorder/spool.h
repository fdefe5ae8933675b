// Keeps the finished chunks of one recording on disk, so that a long recording takes no more memory than a short one.
// Its files have no names, and so vanish with the process however that ends.
#pragma once

#include <deque>
#include <string>
#include <utility>

#include "runtime/base/result.h"

namespace moka::recorder {

class Spool {
 public:
  // It drops its oldest chunks so as to hold no more than `maxBytes`, unless that is 0.
  explicit Spool(uint64_t maxBytes) : maxBytes_(maxBytes) {}
  ~Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  // Makes the first file, which tells early whether there can be any.
  Checked<> open();
  // If this fails, as on a full disk, the chunk waits in memory for the next call.
  Checked<> append(std::string_view chunk);
  // Replaces the content of the file by all the chunks.
  Checked<> copyTo(const std::string& path) const;

  uint64_t bytes() const { return storedBytes_ + backlogBytes_; }
  // The size of the chunks that were dropped since the last call, because too many were waiting for the disk.
  uint64_t takeLostBytes() { return std::exchange(lostBytes_, 0); }
  // The size at which a chunk should be ended. Small chunks let a small limit be kept closely.
  uint64_t chunkBytes() const;

 private:
  // A file of consecutive chunks, which are dropped together.
  struct Segment {
    int file;
    uint64_t bytes;
  };

  uint64_t segmentBytes() const;
  Checked<> storeBacklog();
  void dropOldest();

  uint64_t maxBytes_;
  std::deque<Segment> segments_;
  uint64_t storedBytes_ = 0;
  std::deque<std::string> backlog_;  // The newest chunks, which the disk has not taken yet.
  uint64_t backlogBytes_ = 0;
  uint64_t lostBytes_ = 0;
};

// Fails unless copyTo() could open the file. It creates a missing file, and leaves the content of any other.
Checked<> checkCanWrite(const std::string& path);

}  // namespace moka::recorder
