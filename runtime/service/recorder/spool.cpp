#include "runtime/service/recorder/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>

#include "runtime/base/problem.h"
#include "runtime/library/library.h"

namespace moka::recorder {
namespace {

constexpr uint64_t kSegmentCount = 8;
constexpr uint64_t kUsualChunkBytes = uint64_t{1} << 20;
constexpr uint64_t kMostBacklogBytes = uint64_t{16} << 20;

std::string temporaryFolder() {
  const auto& properties = library::settings().properties;
  auto folder = properties.find("java.io.tmpdir");
  return folder != properties.end() ? folder->second : "/tmp";
}

Problem cannotSpool() { return problem("cannot keep a recording in {}: {}", temporaryFolder(), std::strerror(errno)); }
Problem cannotWrite(const std::string& path) { return problem("cannot write {}: {}", path, std::strerror(errno)); }

// O_NONBLOCK makes it fail for a pipe that nobody reads, rather than hang.
int openToWrite(const std::string& path, int flags) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | flags, 0666);
}

bool writeBytes(std::string_view bytes, int to) {
  while (!bytes.empty()) {
    ssize_t count = write(to, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

// sendfile() would do, but some kinds of file refuse it.
bool copyBytes(int from, uint64_t bytes, int to) {
  std::string buffer(std::min(bytes, kUsualChunkBytes), '\0');
  for (uint64_t offset = 0; offset < bytes; offset += buffer.size()) {
    buffer.resize(std::min(buffer.size(), bytes - offset));
    if (pread(from, buffer.data(), buffer.size(), static_cast<off_t>(offset)) != std::ssize(buffer)) return false;
    if (!writeBytes(buffer, to)) return false;
  }
  return true;
}

}  // namespace

Spool::~Spool() {
  for (Segment segment : segments_) close(segment.file);
}

uint64_t Spool::segmentBytes() const { return maxBytes_ != 0 ? maxBytes_ / kSegmentCount : UINT64_MAX; }

uint64_t Spool::chunkBytes() const { return std::min(kUsualChunkBytes, segmentBytes()); }

Checked<> Spool::open() {
  std::string path = temporaryFolder() + "/moka-recording-XXXXXX";
  int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return cannotSpool();
  unlink(path.c_str());
  segments_.push_back({file, 0});
  return {};
}

Checked<> Spool::append(std::string_view chunk) {
  backlog_.emplace_back(chunk);
  backlogBytes_ += chunk.size();
  Checked<> stored = storeBacklog();
  dropOldest();
  return stored;
}

Checked<> Spool::storeBacklog() {
  for (; !backlog_.empty(); backlog_.pop_front()) {
    if (segments_.back().bytes >= segmentBytes()) MOKA_TRY(open());
    Segment& last = segments_.back();
    const std::string& chunk = backlog_.front();
    lseek(last.file, static_cast<off_t>(last.bytes), SEEK_SET);  // A failure may have left part of a chunk.
    if (!writeBytes(chunk, last.file)) return cannotSpool();
    last.bytes += chunk.size();
    storedBytes_ += chunk.size();
    backlogBytes_ -= chunk.size();
  }
  return {};
}

void Spool::dropOldest() {
  for (; backlogBytes_ > std::min(kMostBacklogBytes, segmentBytes()) && backlog_.size() > 1; backlog_.pop_front()) {
    backlogBytes_ -= backlog_.front().size();
    lostBytes_ += backlog_.front().size();
  }
  for (; maxBytes_ != 0 && bytes() > maxBytes_ && segments_.size() > 1; segments_.pop_front()) {
    storedBytes_ -= segments_.front().bytes;
    close(segments_.front().file);
  }
}

Checked<> Spool::copyTo(const std::string& path) const {
  int file = openToWrite(path, O_TRUNC);
  if (file < 0) return cannotWrite(path);
  fcntl(file, F_SETFL, 0);
  Checked<> outcome;
  for (Segment segment : segments_) {
    if (outcome && !copyBytes(segment.file, segment.bytes, file)) outcome = cannotWrite(path);
  }
  for (const std::string& chunk : backlog_) {
    if (outcome && !writeBytes(chunk, file)) outcome = cannotWrite(path);
  }
  if (close(file) != 0 && outcome) outcome = cannotWrite(path);
  return outcome;
}

Checked<> checkCanWrite(const std::string& path) {
  int file = openToWrite(path, 0);
  if (file < 0) return cannotWrite(path);
  close(file);
  return {};
}

}  // namespace moka::recorder
