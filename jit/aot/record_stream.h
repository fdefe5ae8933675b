// The bytes of a record are its members one after another, as they lie in memory, and each vector has its length before
// it. Only the build that wrote a file reads it, so nothing has to be portable.
#pragma once

#include <algorithm>
#include <optional>
#include <tuple>
#include <vector>

#include "jit/frontend/code_estimate.h"
#include "runtime/base/byte_reader.h"

namespace moka::jit::aot {

// Padding would carry stray bytes of the process into the file.
template <typename T>
concept HasNoPadding = std::has_unique_object_representations_v<T> || std::is_same_v<T, CodeEstimate>;

class Writer {
 public:
  std::vector<uint8_t> bytes;

  template <HasNoPadding T>
  void operator()(const T& value) {
    append(&value, sizeof value);
  }
  template <HasNoPadding T>
  void operator()(const std::vector<T>& items) {
    (*this)(static_cast<uint32_t>(items.size()));
    append(items.data(), items.size() * sizeof(T));
  }

 private:
  void append(const void* start, size_t size) {
    bytes.insert(bytes.end(), static_cast<const uint8_t*>(start), static_cast<const uint8_t*>(start) + size);
  }
};

class Reader {
 public:
  explicit Reader(Bytes bytes) : in_(bytes) {}
  bool tookAll() const { return in_.atEnd() && !in_.truncated(); }

  template <HasNoPadding T>
  void operator()(T& value) {
    std::ranges::copy(in_.bytes(sizeof value), reinterpret_cast<uint8_t*>(&value));
  }
  template <HasNoPadding T>
  void operator()(std::vector<T>& items) {
    uint32_t count = 0;
    (*this)(count);
    Bytes bytes = in_.bytes(size_t{count} * sizeof(T));
    items.resize(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(items.data()));
  }

 private:
  ByteReader in_;
};

// A record has a function `members`, which returns them as a tuple of references.
template <typename Record>
std::vector<uint8_t> encode(const Record& record) {
  Writer writer;
  std::apply([&](const auto&... each) { (writer(each), ...); }, Record::members(record));
  return std::move(writer.bytes);
}

// Fails unless the bytes hold exactly one record, but checks no index.
template <typename Record>
std::optional<Record> decode(Bytes bytes) {
  std::optional<Record> record(std::in_place);
  Reader reader(bytes);
  std::apply([&](auto&... each) { (reader(each), ...); }, Record::members(*record));
  if (!reader.tookAll()) record.reset();
  return record;
}

}  // namespace moka::jit::aot
