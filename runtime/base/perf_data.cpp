// Lays out the block of counters: a header, and then an entry for each counter.
#include "runtime/base/perf_data.h"

#include <atomic>
#include <string>
#include <unordered_set>

#include "runtime/base/basic_type.h"
#include "runtime/base/mutex.h"

namespace moka::perf_data {
namespace {

constexpr size_t kBlockBytes = size_t{32} << 10;

struct Header {
  uint8_t magic[4] = {0xca, 0xfe, 0xc0, 0xc0};
  bool isLittleEndian = true;
  uint8_t majorVersion = 2;
  uint8_t minorVersion = 0;
  bool isAccessible = true;
  std::atomic<int32_t> usedBytes = sizeof(Header);  // A reader looks at no entry beyond these.
  int32_t unlistedBytes = 0;
  int64_t modifiedTicks = 0;
  int32_t firstEntryOffset = sizeof(Header);
  int32_t entryCount = 0;
};

// The head of one counter, which its name and its value follow. The offsets are from the entry's start.
struct Entry {
  int32_t bytes;
  int32_t nameOffset;
  int32_t elementCount;  // Zero for a single number.
  char elementType;      // A descriptor character: 'J' for a number, 'B' for a text.
  bool isSupportedInterface;
  uint8_t units;
  uint8_t variability;
  int32_t valueOffset;
};

struct Block {
  Header header;
  char entries[kBlockBytes - sizeof(Header)] = {};
  Mutex mutex{LockRank::Leaf};
  std::unordered_set<std::string> names;
};

// Static initialisers add counters, so this is made on first use.
Block& theBlock() {
  static Block instance;
  return instance;
}

void* add(std::string_view name, Variability variability, Units units, char elementType, size_t valueBytes) {
  Block& all = theBlock();
  std::lock_guard lock(all.mutex);
  if (!all.names.emplace(name).second) return nullptr;
  size_t valueOffset = alignUp(sizeof(Entry) + name.size() + 1, sizeof(int64_t));
  size_t bytes = alignUp(valueOffset + valueBytes, sizeof(int64_t));
  if (bytes > kBlockBytes - all.header.usedBytes) return new char[valueBytes]();

  char* start = block().data() + all.header.usedBytes;
  new (start) Entry{.bytes = static_cast<int32_t>(bytes),
                    .nameOffset = sizeof(Entry),
                    .elementCount = elementType == 'J' ? 0 : static_cast<int32_t>(valueBytes),
                    .elementType = elementType,
                    .isSupportedInterface = name.starts_with("java."),
                    .units = static_cast<uint8_t>(units),
                    .variability = static_cast<uint8_t>(variability),
                    .valueOffset = static_cast<int32_t>(valueOffset)};
  name.copy(start + sizeof(Entry), name.size());
  all.header.entryCount++;
  all.header.usedBytes += static_cast<int32_t>(bytes);
  return start + valueOffset;
}

}  // namespace

int64_t* addNumber(std::string_view name, Variability variability, Units units) {
  return static_cast<int64_t*>(add(name, variability, units, 'J', sizeof(int64_t)));
}

char* addText(std::string_view name, Variability variability, size_t bytes) {
  return static_cast<char*>(add(name, variability, Units::String, 'B', bytes));
}

std::span<char> block() { return {reinterpret_cast<char*>(&theBlock().header), kBlockBytes}; }

// Each word is copied whole, and only if it has changed, so that an idle process dirties few pages. The header comes
// last, because it tells a reader how many entries there are.
void updateCopy(std::span<char> copy) {
  Block& all = theBlock();
  Header header;
  {
    std::lock_guard lock(all.mutex);
    header.usedBytes = all.header.usedBytes.load();
    header.entryCount = all.header.entryCount;
  }
  header.isAccessible = true;
  for (size_t offset = header.usedBytes; offset > 0;) {
    offset -= sizeof(int64_t);
    char* source = offset < sizeof(Header) ? reinterpret_cast<char*>(&header) : block().data();
    int64_t word = std::atomic_ref(*reinterpret_cast<int64_t*>(source + offset)).load(std::memory_order_relaxed);
    std::atomic_ref copied(*reinterpret_cast<int64_t*>(&copy[offset]));
    if (copied.load(std::memory_order_relaxed) != word) copied.store(word, std::memory_order_release);
  }
}

}  // namespace moka::perf_data
