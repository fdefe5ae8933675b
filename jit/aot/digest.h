// Hashes of 128 bits, by which the cache recognises classes, settings and its own undamaged records.
//
// The hash is XXH3, which guards against accidents and not against forgery. That is enough: only the user and root can
// write to the cache, and whoever can have a crafted class loaded already runs code as that user.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/base/byte_reader.h"

namespace moka::jit::aot {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;
  bool operator==(const Digest&) const = default;

  static Digest of(Bytes bytes);
  static Digest of(std::string_view text) { return of({reinterpret_cast<const uint8_t*>(text.data()), text.size()}); }

  struct Hash {
    size_t operator()(Digest digest) const { return digest.low; }
  };
};

// Gathers values, and gives the digest of their sequence.
class Digester {
 public:
  template <typename Value>
  void add(const Value& value) {
    static_assert(std::has_unique_object_representations_v<Value>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void addText(std::string_view text) { add(Digest::of(text)); }

  Digest digest() const { return Digest::of(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace moka::jit::aot
