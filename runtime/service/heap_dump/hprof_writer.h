// The framing of an HPROF file: big-endian numbers, records, and the segments that hold the heap's own records.
#pragma once

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "runtime/service/heap_dump/dump_file.h"

namespace moka::heap_dump {

enum class Tag : uint8_t { Name = 0x01, LoadedClass = 0x02, Frame = 0x04, Trace = 0x05, Segment = 0x1C, End = 0x2C };

enum class HeapTag : uint8_t {
  JniGlobalRoot = 0x01,
  JniLocalRoot = 0x02,
  FrameRoot = 0x03,
  ClassRoot = 0x05,
  MonitorRoot = 0x07,
  ThreadRoot = 0x08,
  OtherRoot = 0xFF,
  Class = 0x20,
  Instance = 0x21,
  ReferenceArray = 0x22,
  PrimitiveArray = 0x23,
};

// Whoever begins a record must then put exactly as many bytes as it has announced.
class HprofWriter {
 public:
  static constexpr size_t kIdBytes = 8;
  static constexpr size_t kLargestHeapRecord = UINT32_MAX - 1;  // After its tag.

  explicit HprofWriter(DumpFile& file) : file_(file) {}

  void beginRecord(Tag tag, size_t bytes) {
    endSegment();
    u1(static_cast<uint8_t>(tag));
    u4(0);  // The time since the header's.
    u4(bytes);
  }

  // A segment's length comes first, so it ends before the buffer is written out. A record that is larger than the
  // buffer gets a segment of its own, whose length is known.
  void beginHeapRecord(HeapTag tag, size_t bytes) {
    if (segmentStart_ == nullptr || bytes >= room()) [[unlikely]] {
      flush();
      beginRecord(Tag::Segment, 1 + bytes);
      if (bytes < room()) segmentStart_ = top_;
    }
    u1(static_cast<uint8_t>(tag));
  }

  void u1(uint8_t number) { put(number); }
  void u2(uint16_t number) { put(number); }
  void u4(uint32_t number) { put(number); }
  void u8(uint64_t number) { put(number); }
  void id(const void* address) { u8(reinterpret_cast<uintptr_t>(address)); }

  // Puts `count` numbers of type T, where `numberAt(i)` gives each.
  template <typename T, typename NumberAt>
  void putEach(size_t count, NumberAt numberAt) {
    for (size_t done = 0; done < count;) {
      if (room() < sizeof(T)) flush();
      size_t fitting = std::min(count - done, room() / sizeof(T));
      char* __restrict place = top_;
      for (size_t i = 0; i < fitting; i++) store<T>(place + i * sizeof(T), numberAt(done + i));
      top_ += fitting * sizeof(T);
      done += fitting;
    }
  }

  void putBytes(std::span<const char> bytes) {
    while (!bytes.empty()) {
      if (room() == 0) flush();
      size_t fitting = std::min(bytes.size(), room());
      top_ = std::copy_n(bytes.data(), fitting, top_);
      bytes = bytes.subspan(fitting);
    }
  }

  // Writes the buffer out.
  void flush() {
    endSegment();
    if (size_t bytes = top_ - buffer_.data(); bytes != 0) buffer_ = file_.write(std::move(buffer_), bytes);
    top_ = buffer_.data();
    end_ = top_ + buffer_.size();
  }

 private:
  template <typename T>
  static void store(char* place, T number) {
    if constexpr (sizeof(T) == 2) number = htobe16(number);
    if constexpr (sizeof(T) == 4) number = htobe32(number);
    if constexpr (sizeof(T) == 8) number = htobe64(number);
    std::memcpy(place, &number, sizeof(T));
  }

  template <typename T>
  void put(T number) {
    if (room() < sizeof(T)) [[unlikely]]
      flush();
    store(std::exchange(top_, top_ + sizeof(T)), number);
  }

  size_t room() const { return end_ - top_; }

  void endSegment() {
    if (segmentStart_ != nullptr) store<uint32_t>(segmentStart_ - sizeof(uint32_t), top_ - segmentStart_);
    segmentStart_ = nullptr;
  }

  DumpFile& file_;
  DumpFile::Buffer buffer_ = DumpFile::Buffer(DumpFile::kBlockBytes);
  char* top_ = buffer_.data();
  char* end_ = top_ + buffer_.size();
  char* segmentStart_ = nullptr;  // Where the records of the open segment begin, or null if none is open.
};

}  // namespace moka::heap_dump
