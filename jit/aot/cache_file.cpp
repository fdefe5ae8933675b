#include "jit/aot/cache_file.h"

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace moka::jit::aot {
namespace {

struct Header {
  std::array<char, 8> magic = {'M', 'o', 'k', 'a', ' ', 'A', 'O', 'T'};
  uint32_t formatVersion = 1;
  uint32_t entryCount = 0;
  uint64_t fileSize = 0;
  Digest configuration;
  Digest index;
};
static_assert(std::has_unique_object_representations_v<Header> && std::has_unique_object_representations_v<Entry>);

Bytes bytesOf(const std::vector<Entry>& index) {
  return {reinterpret_cast<const uint8_t*>(index.data()), index.size() * sizeof(Entry)};
}

// A regular file gives or takes fewer bytes only at its end, or when the disk is full.
bool readAt(int file, void* bytes, size_t size, uint64_t offset) {
  return pread(file, bytes, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

bool writeAt(int file, const void* bytes, size_t size, uint64_t offset) {
  errno = ENOSPC;
  return pwrite(file, bytes, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
}

// Appends the records of the entries. Those that are neighbours in their own file are copied together.
bool copyRecords(int file, std::span<const Source> sources) {
  for (size_t next = 0; next < sources.size();) {
    int from = sources[next].file;
    off_t start = sources[next].entry.offset;
    off_t end = start;
    for (; next < sources.size() && sources[next].file == from && sources[next].entry.offset == end; next++)
      end += static_cast<off_t>(sources[next].entry.size());
    while (start < end) {
      errno = EIO;
      // Unlike pread() and pwrite(), sendfile() gives up on a pending signal even between regular files.
      if (TEMP_FAILURE_RETRY(sendfile(file, from, &start, end - start)) <= 0) return false;
    }
  }
  return true;
}

}  // namespace

Checked<std::vector<Entry>> readIndex(int file, Digest configuration) {
  Problem damaged{"it is damaged"};
  Header header;
  struct stat status {};
  if (fstat(file, &status) != 0 || !readAt(file, &header, sizeof header, 0) || header.magic != Header().magic)
    return damaged;
  if (header.formatVersion != Header().formatVersion || header.configuration != configuration)
    return Problem{"it is for another build or other settings"};
  if (header.fileSize != static_cast<uint64_t>(status.st_size) || header.entryCount > header.fileSize / sizeof(Entry))
    return damaged;

  std::vector<Entry> index(header.entryCount);
  auto isInside = [&](const Entry& entry) { return entry.offset + entry.size() <= header.fileSize; };
  if (!readAt(file, index.data(), bytesOf(index).size(), sizeof header) || Digest::of(bytesOf(index)) != header.index ||
      !std::ranges::all_of(index, isInside) || !std::ranges::is_sorted(index, {}, &Entry::key)) {
    return damaged;
  }
  return index;
}

std::optional<std::vector<uint8_t>> readRecord(const Source& source, int which) {
  const Entry& entry = source.entry;
  std::vector<uint8_t> bytes(entry.sizes[which]);
  if (!readAt(source.file, bytes.data(), bytes.size(), uint64_t{entry.offset} + (which == 0 ? 0 : entry.sizes[0])) ||
      Digest::of(bytes).low != entry.checksums[which]) {
    return std::nullopt;
  }
  return bytes;
}

bool writeRecords(Source& target, Bytes first, Bytes second) {
  Entry& entry = target.entry;
  entry.sizes[0] = first.size();
  entry.sizes[1] = second.size();
  entry.checksums[0] = Digest::of(first).low;
  entry.checksums[1] = Digest::of(second).low;
  return writeAt(target.file, first.data(), first.size(), entry.offset) &&
         (second.empty() || writeAt(target.file, second.data(), second.size(), entry.offset + first.size()));
}

bool writeFile(int file, Digest configuration, std::vector<Source> sources) {
  std::ranges::sort(sources, {}, [](const Source& source) { return std::pair(source.file, source.entry.offset); });
  Header header;
  header.entryCount = sources.size();
  header.configuration = configuration;
  uint64_t firstRecord = header.fileSize = sizeof header + sources.size() * sizeof(Entry);
  std::vector<Entry> index;
  for (const Source& source : sources) {
    index.emplace_back(source.entry).offset = header.fileSize;
    header.fileSize += source.entry.size();
  }
  std::ranges::stable_sort(index, {}, &Entry::key);
  header.index = Digest::of(bytesOf(index));
  return writeAt(file, &header, sizeof header, 0) &&
         writeAt(file, index.data(), bytesOf(index).size(), sizeof header) &&
         lseek(file, static_cast<off_t>(firstRecord), SEEK_SET) >= 0 && copyRecords(file, sources);
}

}  // namespace moka::jit::aot
