// Big-endian reads from class-file data.
#pragma once

#include <cstdint>
#include <span>

namespace moka {

using Bytes = std::span<const uint8_t>;

inline uint16_t readU2(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t readU4(const uint8_t* at) { return uint32_t{readU2(at)} << 16 | readU2(at + 2); }

// Reads values one after another from a range of bytes. A read past the end gives zeroes and sets truncated(), so a
// caller can make many reads and then check once.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint8_t u1() { return advance(1) ? at_[-1] : 0; }
  uint16_t u2() { return advance(2) ? readU2(at_ - 2) : 0; }
  uint32_t u4() { return advance(4) ? readU4(at_ - 4) : 0; }
  Bytes bytes(size_t count) { return advance(count) ? Bytes(at_ - count, count) : Bytes(); }
  void skip(size_t count) { advance(count); }

  const uint8_t* position() const { return at_; }
  size_t remaining() const { return end_ - at_; }
  bool atEnd() const { return at_ == end_; }
  bool truncated() const { return truncated_; }

 private:
  bool advance(size_t count) {
    if (count > static_cast<size_t>(end_ - at_)) [[unlikely]] {
      at_ = end_;
      truncated_ = true;
      return false;
    }
    at_ += count;
    return true;
  }

  const uint8_t* at_;
  const uint8_t* end_;
  bool truncated_ = false;
};

}  // namespace moka
