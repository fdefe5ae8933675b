#include "runtime/service/heap_dump/dump_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/machine.h"
#include "runtime/base/problem.h"

namespace moka::heap_dump {
namespace {

constexpr int kMostCompressingThreads = 8;
constexpr uint64_t kMostReservedAhead = uint64_t{64} << 20;
constexpr size_t kBlocksAhead = 3;  // How many may wait for a writer.

}  // namespace

// An old file is removed rather than emptied, because others may be allowed to read it, or have it open.
Checked<> DumpFile::create(const std::string& path, bool mayOverwrite, int gzipLevel) {
  if (path.empty() || path.find('\0') != path.npos) return Problem{"Unable to create the dump: its name is no path"};
  path_ = path;
  if (gzipLevel > 0) gzip_ = MOKA_TRY(Gzip::forBlocks(kBlockBytes, gzipLevel));
  if (struct stat old{}; mayOverwrite && lstat(path.c_str(), &old) == 0) {
    if (!S_ISREG(old.st_mode)) return problem("Unable to replace {}: it is not a regular file", path);
    if (unlink(path.c_str()) != 0) return problem("Unable to replace {}: {}", path, std::strerror(errno));
  }
  file_ = DescriptorOwner(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file_) return problem("Unable to create {}: {}", path, std::strerror(errno));
  startWriters();
  return {};
}

// The kernel takes one write to a file at a time, so only compression is worth several threads.
void DumpFile::startWriters() {
  size_t count = gzip_ ? std::min(machine::processorCount(), kMostCompressingThreads) : 1;
  spare_.resize(count + kBlocksAhead, Buffer(kBlockBytes));
  try {
    while (writers_.size() < count) writers_.emplace_back(&DumpFile::keepWriting, this, gzip_);
  } catch (const std::system_error&) {
    // A process in trouble may have no thread to give. With no writer at all, write() does the work itself.
  }
}

void DumpFile::keepWriting(std::optional<Gzip> gzip) {
  for (std::unique_lock lock(mutex_);;) {
    hasChanged_.wait(lock, [&] { return !waiting_.empty() || isFinishing_; });
    if (waiting_.empty()) return;
    writeOldestBlock(lock, gzip);
  }
}

void DumpFile::writeOldestBlock(std::unique_lock<std::mutex>& lock, std::optional<Gzip>& gzip) {
  Block block = std::move(waiting_.front());
  waiting_.pop_front();
  Checked<std::span<const char>> content =
      std::span<const char>(block.buffer).first(failure_.empty() ? block.bytes : 0);
  lock.unlock();
  if (gzip && !content.value().empty()) content = gzip->compress(content.value(), block.number == 0);

  lock.lock();
  hasChanged_.wait(lock, [&] { return blocksPlaced_ == block.number; });
  uint64_t offset = std::exchange(bytesPlaced_, bytesPlaced_ + content.value().size());
  blocksPlaced_++;
  reserveAhead();
  if (writers_.size() > 1) hasChanged_.notify_all();
  lock.unlock();
  Checked<> written = content ? writeAt(offset, content.value()) : content.error();

  lock.lock();
  if (!written && failure_.empty()) failure_ = written.error().message;
  spare_.push_back(std::move(block.buffer));
  hasChanged_.notify_all();
}

// Writing to reserved space is about a third faster on ext4. It is only a hint, so a failure does not matter.
void DumpFile::reserveAhead() {
  if (bytesPlaced_ <= bytesReserved_) return;
  uint64_t start = std::exchange(bytesReserved_, bytesPlaced_ + std::min(bytesPlaced_, kMostReservedAhead));
  fallocate(file_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(start), static_cast<off_t>(bytesReserved_ - start));
}

Checked<> DumpFile::writeAt(uint64_t offset, std::span<const char> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    ssize_t written = pwrite(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) return Problem{std::strerror(errno)};
    done += std::max<ssize_t>(written, 0);
  }
  return {};
}

DumpFile::Buffer DumpFile::write(Buffer buffer, size_t bytes) {
  std::unique_lock lock(mutex_);
  waiting_.push_back({std::move(buffer), bytes, blocksTaken_++});
  if (writers_.empty()) writeOldestBlock(lock, gzip_);
  hasChanged_.notify_all();
  hasChanged_.wait(lock, [&] { return !spare_.empty(); });
  Buffer next = std::move(spare_.back());
  spare_.pop_back();
  return next;
}

Checked<uint64_t> DumpFile::finish() {
  {
    std::lock_guard lock(mutex_);
    isFinishing_ = true;
  }
  hasChanged_.notify_all();
  for (std::thread& writer : writers_) writer.join();
  // Cutting the file to its own size gives back what was reserved beyond that.
  bool isClosed = ftruncate(file_.get(), lseek(file_.get(), 0, SEEK_END)) == 0 && close(file_.release()) == 0;
  if (!isClosed && failure_.empty()) failure_ = std::strerror(errno);
  if (!failure_.empty()) return problem("Dump file {} is incomplete: {}", path_, failure_);
  return bytesPlaced_;
}

}  // namespace moka::heap_dump
