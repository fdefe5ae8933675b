#include "runtime/heap/strings.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"
#include "runtime/heap/allocation.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/object/weak_reads.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

constexpr uint8_t kLatin1 = 0;
constexpr uint8_t kUtf16 = 1;

// The bytes and coder of a string. Equal strings have equal Content, because a string is in Latin-1 whenever it can be,
// or never with -XX:-CompactStrings.
struct Content {
  std::string_view bytes;
  uint8_t coder;

  static Content of(Object* string) {
    Object* value = heap::load(string, offsets.String_value);
    if (value == nullptr) return {{}, kLatin1};  // A debugger can look at a string whose constructor has not yet run.
    return {{value->elements<char>(), static_cast<size_t>(value->length())}, string->at<uint8_t>(offsets.String_coder)};
  }
  uint32_t hash() const { return std::hash<std::string_view>()(bytes); }
  bool operator==(const Content&) const = default;
};

// The table of interned strings, which holds them weakly. It uses open addressing, and drops the entries of dead
// strings when it is next rebuilt.
class InternTable {
 public:
  // Returns the interned string with this content. If there is none, it adds `candidate` and returns that, or returns
  // null if `candidate` is null.
  Object* intern(Content content, Object* candidate) {
    uint32_t hash = content.hash();
    std::lock_guard lock(mutex_);
    if (2 * count_ >= entries_.size()) rebuild();
    for (uint32_t probe = hash;; probe++) {
      Entry& entry = entries_[probe & (entries_.size() - 1)];
      if (entry.slot == nullptr) {
        if (candidate == nullptr) return nullptr;
        entry = {weakRoots().addAnywhere(candidate), hash};
        count_++;
        return candidate;
      }
      Object* known = entry.hash == hash ? heap::loadWeakRoot(entry.slot) : nullptr;
      if (known != nullptr && Content::of(known) == content) return known;
    }
  }

 private:
  struct [[gnu::packed]] Entry {
    Object** slot = nullptr;
    uint32_t hash = 0;
  };

  void rebuild() {
    std::vector<Entry> live;
    for (Entry entry : entries_) {
      if (entry.slot == nullptr) continue;
      if (*entry.slot != nullptr) {
        live.push_back(entry);
      } else {
        weakRoots().release(entry.slot);
      }
    }
    count_ = live.size();
    entries_.assign(std::bit_ceil(std::max<size_t>(4096, 3 * count_)), {});
    for (Entry entry : live) {
      size_t index = entry.hash;
      while (entries_[index &= entries_.size() - 1].slot != nullptr) index++;
      entries_[index] = entry;
    }
  }

  Mutex mutex_{LockRank::Tables};
  std::vector<Entry> entries_;
  size_t count_ = 0;
};

InternTable internTable;

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<uint8_t>(c) < 0x80; });
}

// Makes a string. The content must lie outside the heap, since allocating may move objects.
Result<Handle> makeString(Thread& self, Content content) {
  Handle value =
      MOKA_TRY(newByteArray(self, {reinterpret_cast<const uint8_t*>(content.bytes.data()), content.bytes.size()}));
  Handle string = MOKA_TRY(newInstance(self, classes.String));
  heap::store(string.get(), offsets.String_value, value.get());
  string->at<uint8_t>(offsets.String_coder) = content.coder;
  heap::fenceBeforePublishing();
  return string;
}

}  // namespace

// This is written out because libraries reject modified UTF-8, with its two-byte zero and its lone surrogates. A byte
// that is not part of a valid sequence becomes the character with that value.
std::u16string decodeUtf8(std::string_view text) {
  std::u16string chars;
  chars.reserve(text.size());
  for (size_t i = 0; i < text.size();) {
    auto lead = static_cast<uint8_t>(text[i]);
    size_t length = std::countl_one(lead);
    uint32_t code = lead & (0x7F >> length);
    bool valid = length >= 2 && length <= 4 && i + length <= text.size();
    for (size_t k = 1; valid && k < length; k++) {
      valid = (text[i + k] & 0xC0) == 0x80;
      code = code << 6 | (text[i + k] & 0x3F);
    }
    if (!valid) {
      chars += lead;
    } else if (code >= 0x10000) {
      chars += static_cast<char16_t>(0xD7C0 + (code >> 10));
      chars += static_cast<char16_t>(0xDC00 + (code & 0x3FF));
    } else {
      chars += static_cast<char16_t>(code);
    }
    i += valid ? length : 1;
  }
  return chars;
}

std::string encodeUtf8(std::u16string_view chars) {
  std::string text;
  text.reserve(chars.size());
  for (char16_t c : chars) {
    if (c != 0 && c < 0x80) {
      text += static_cast<char>(c);
      continue;
    }
    if (c >= 0x800) text += static_cast<char>(0xE0 | c >> 12);
    text += static_cast<char>(c >= 0x800 ? 0x80 | (c >> 6 & 0x3F) : 0xC0 | c >> 6);
    text += static_cast<char>(0x80 | (c & 0x3F));
  }
  return text;
}

Result<Handle> newString(Thread& self, std::string_view text) {
  return flags::CompactStrings && isAscii(text) ? makeString(self, {text, kLatin1}) : newString(self, decodeUtf8(text));
}

Result<Handle> newString(Thread& self, std::u16string_view chars) {
  if (flags::CompactStrings && std::ranges::all_of(chars, [](char16_t c) { return c < 0x100; })) {
    return makeString(self, {std::string(chars.begin(), chars.end()), kLatin1});
  }
  return makeString(self, {{reinterpret_cast<const char*>(chars.data()), 2 * chars.size()}, kUtf16});
}

Result<Handle> internString(Thread& self, std::string_view text) {
  if (isAscii(text)) {
    if (Object* known = internTable.intern({text, kLatin1}, nullptr)) return self.handle(known);
  }
  return internString(self, MOKA_TRY(newString(self, text)));
}

Handle internString(Thread& self, Handle string) {
  return self.handle(internTable.intern(Content::of(string.get()), string.get()));
}

bool isInterned(Object* string) { return internTable.intern(Content::of(string), nullptr) == string; }

int32_t stringLength(Object* string) {
  Content content = Content::of(string);
  return static_cast<int32_t>(content.bytes.size() >> content.coder);
}

std::u16string toUtf16(Object* string) {
  Content content = Content::of(string);
  if (content.coder == kUtf16)
    return {reinterpret_cast<const char16_t*>(content.bytes.data()), content.bytes.size() / 2};
  const auto* bytes = reinterpret_cast<const uint8_t*>(content.bytes.data());
  return {bytes, bytes + content.bytes.size()};
}

}  // namespace moka
