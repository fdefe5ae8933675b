// Multiplies big numbers column by column: each word of the result is a sum of 64-bit products, kept in three
// registers.
#include "jit/leaves/big_integer_leaves.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace moka::jit::leaves {
namespace {

using Wide = unsigned __int128;

// A number as 64-bit words, with the least significant first. A small one needs no allocation.
class Words {
 public:
  explicit Words(size_t count) : count_(count), large_(count > kSmall ? new uint64_t[count] : nullptr) {}

  Words(Object* number, int32_t length) : Words((length + 1) / 2) {
    const uint32_t* end = number->elements<uint32_t>() + length;
    uint64_t* word = data();
    for (; length > 1; length -= 2, end -= 2) *word++ = uint64_t{end[-2]} << 32 | end[-1];
    if (length == 1) *word = end[-1];
  }

  size_t size() const { return count_; }
  uint64_t* data() { return large_ != nullptr ? large_.get() : small_; }

 private:
  static constexpr size_t kSmall = 132;

  size_t count_;
  std::unique_ptr<uint64_t[]> large_;
  uint64_t small_[kSmall];
};

void store(const uint64_t* word, Object* number, int32_t length) {
  uint32_t* end = number->elements<uint32_t>() + length;
  for (; length > 1; length -= 2, end -= 2, word++) {
    end[-1] = static_cast<uint32_t>(*word);
    end[-2] = *word >> 32;
  }
  if (length == 1) end[-1] = static_cast<uint32_t>(*word);
}

// The sum of one column's products, and the carry from the columns before it.
class Column {
 public:
  // Adds a[0] * b[0] + a[1] * b[-1] + ...
  void addProducts(const uint64_t* a, const uint64_t* b, size_t count) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
      uint64_t factor = a[i];
      asm("mulq %4; addq %%rax, %0; adcq %%rdx, %1; adcq $0, %2"
          : "+r"(low_), "+r"(middle_), "+r"(high_), "+a"(factor)
          : "m"(*(b - i))
          : "rdx", "cc");
    }
  }

  uint64_t low() const { return low_; }
  uint64_t takeLow() { return std::exchange(low_, std::exchange(middle_, std::exchange(high_, 0))); }

 private:
  uint64_t low_ = 0;
  uint64_t middle_ = 0;
  uint64_t high_ = 0;
};

bool isLess(const uint64_t* a, const uint64_t* b, size_t count) {
  while (count > 1 && a[count - 1] == b[count - 1]) count--;
  return a[count - 1] < b[count - 1];
}

// Subtracts `amount` from `from` in place, and returns the borrow.
uint64_t subtract(uint64_t* from, const uint64_t* amount, size_t count) {
  uint64_t borrow = 0;
  for (size_t i = 0; i < count; i++) {
    Wide difference = Wide{from[i]} - amount[i] - borrow;
    from[i] = static_cast<uint64_t>(difference);
    borrow = difference >> 127;
  }
  return borrow;
}

}  // namespace

void multiply(Object* x, int32_t xLength, Object* y, int32_t yLength, Object* product) {
  Words a(x, xLength);
  Words b(y, yLength);
  Words result(a.size() + b.size());
  Column column;
  for (size_t i = 0; i < result.size(); i++) {
    size_t first = i < b.size() ? 0 : i - b.size() + 1;
    column.addProducts(a.data() + first, b.data() + (i - first), std::min(i + 1, a.size()) - first);
    result.data()[i] = column.takeLow();
  }
  store(result.data(), product, xLength + yLength);
}

// Adds the multiple of the modulus that clears the lower half of the product, one column at a time.
void montgomeryMultiply(Object* a, Object* b, Object* modulus, int32_t length, uint64_t inverse, Object* product) {
  Words numbers[] = {{a, length}, {b, length}, {modulus, length}};
  const uint64_t* x = numbers[0].data();
  const uint64_t* y = numbers[1].data();
  const uint64_t* n = numbers[2].data();
  size_t count = numbers[2].size();
  Words multiplier(count);
  uint64_t* m = multiplier.data();  // The result replaces each word after its last use.
  Column column;
  for (size_t i = 0; i < count; i++) {
    column.addProducts(x, y + i, i + 1);
    column.addProducts(m, n + i, i);
    m[i] = column.low() * inverse;
    column.addProducts(m + i, n, 1);
    column.takeLow();
  }
  for (size_t i = 1; i <= count; i++) {
    column.addProducts(x + i, y + count - 1, count - i);
    column.addProducts(m + i, n + count - 1, count - i);
    m[i - 1] = column.takeLow();
  }
  for (uint64_t excess = column.low(); excess != 0 || !isLess(m, n, count);) excess -= subtract(m, n, count);
  store(m, product, length);
}

}  // namespace moka::jit::leaves
