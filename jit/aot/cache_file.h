// One file of the cache: a header, an index, and the records that the index leads to. It never changes once written.
//
// The index has a checksum, and holds one for each record. So damage of any kind reads as an absent file or record.
// Records are read with pread(), because a mapping would fault if the file were truncated.
#pragma once

#include <optional>
#include <vector>

#include "jit/aot/digest.h"
#include "runtime/base/result.h"

namespace moka::jit::aot {

// A row of the index, for one piece of code or one profile. Code has two records, its Needs and then its SavedCode.
struct Entry {
  static constexpr uint32_t kProfileLevel = 0;

  uint64_t key = 0;
  uint64_t checksums[2] = {};
  uint32_t sizes[2] = {};
  uint32_t offset = 0;  // Of the first record. The second follows it.
  uint32_t level = kProfileLevel;
  int32_t osrBci = 0;
  uint32_t idleSaves = 0;     // How often the file has been written since the entry was last of use.
  uint32_t costMicros = 0;    // For code: the time that its compilation took,
  uint32_t bornMillis = 0;    // and when that began, from the start of its run.
  uint64_t profileShape = 0;  // For a profile: differs only if it has learnt something new.

  uint64_t size() const { return uint64_t{sizes[0]} + sizes[1]; }
};

// An entry, and the open file in which its records are.
struct Source {
  Entry entry;
  int file;
};

// Returns the index, sorted by key. Fails unless the file is whole, and was written under this configuration.
Checked<std::vector<Entry>> readIndex(int file, Digest configuration);

// Returns the bytes of the first or second record. Empty if they are damaged.
std::optional<std::vector<uint8_t>> readRecord(const Source& source, int which);

// Writes records at the entry's offset, and fills in their sizes and checksums.
bool writeRecords(Source& target, Bytes first, Bytes second);

// Writes a whole file with copies of these entries. On failure errno has the cause.
bool writeFile(int file, Digest configuration, std::vector<Source> sources);

}  // namespace moka::jit::aot
