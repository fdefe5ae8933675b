// Closes a file descriptor when its owner goes out of scope.
#pragma once

#include <unistd.h>

#include <utility>

namespace moka {

class DescriptorOwner {
 public:
  // A negative number, as a failed open() gives, makes an empty owner.
  explicit DescriptorOwner(int descriptor = -1) : descriptor_(descriptor) {}
  DescriptorOwner(DescriptorOwner&& other) noexcept : descriptor_(other.release()) {}
  DescriptorOwner& operator=(DescriptorOwner&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~DescriptorOwner() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }
  // Gives the descriptor up without closing it.
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

}  // namespace moka
