// Makes the VM's own text fit to leave the process.
#pragma once

#include <string>
#include <string_view>

namespace moka {

// Names of classes and threads are in modified UTF-8, which has a character beyond U+FFFF as two surrogates of three
// bytes each. Terminals and tools reject those, so this joins each pair. All other bytes stay, since they may be a
// path.
inline std::string withSurrogatesJoined(std::string_view text) {
  constexpr size_t kPairBytes = 6;
  std::string joined;
  for (size_t at = 0; (at = text.find('\xED', at)) != text.npos && at + kPairBytes <= text.size();) {
    auto byte = [&](size_t index) { return static_cast<unsigned char>(text[at + index]); };
    if (byte(1) >> 4 != 0xA || byte(2) >> 6 != 2 || byte(3) != 0xED || byte(4) >> 4 != 0xB || byte(5) >> 6 != 2) {
      at++;
      continue;
    }
    int code = 0x10000 + ((byte(1) & 0xF) << 16 | (byte(2) & 0x3F) << 10 | (byte(4) & 0xF) << 6 | (byte(5) & 0x3F));
    joined += text.substr(0, at);
    joined += static_cast<char>(0xF0 | code >> 18);
    for (int shift : {12, 6, 0}) joined += static_cast<char>(0x80 | (code >> shift & 0x3F));
    text.remove_prefix(at + kPairBytes);
    at = 0;
  }
  return joined += text;
}

}  // namespace moka
