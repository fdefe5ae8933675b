// Writes values as a recording's file holds them.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/heap/strings.h"

namespace moka::recorder {

class Encoder {
 public:
  // Seven bits to a byte, the lowest first, and a set top bit if more follow. A ninth byte holds the last eight.
  void number(uint64_t value) {
    for (int count = 0; value >= 0x80 && count < 8; count++, value >>= 7) byte(value | 0x80);
    byte(value);
  }

  void byte(uint8_t value) { bytes_ += static_cast<char>(value); }

  void bigEndian(uint64_t value, int size) {
    while (size-- > 0) byte(value >> 8 * size);
  }

  void real(float value) { bigEndian(std::bit_cast<uint32_t>(value), sizeof value); }

  // Takes the VM's modified UTF-8, and writes Java chars, which can hold any of it.
  void text(std::string_view value) {
    std::u16string chars = decodeUtf8(value);
    byte(kChars);
    number(chars.size());
    for (char16_t each : chars) number(each);
  }

  void nullText() { byte(kNull); }

  void append(const Encoder& other) { bytes_ += other.bytes_; }

  // Appends an event, the constants or the description of the types, after a size that counts itself too.
  void appendRecord(const Encoder& record) {
    size_t sizeBytes = 1;
    while ((record.size() + sizeBytes) >> 7 * sizeBytes != 0) sizeBytes++;
    number(record.size() + sizeBytes);
    append(record);
  }

  size_t size() const { return bytes_.size(); }
  std::string take() && { return std::move(bytes_); }

 private:
  static constexpr uint8_t kNull = 0, kChars = 4;  // The first byte of a text.

  std::string bytes_;
};

}  // namespace moka::recorder
