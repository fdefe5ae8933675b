// Counts the objects and bytes of each class, and prints them in the table format that HotSpot's tools use.
#pragma once

#include <string>
#include <unordered_map>

#include "runtime/object/class.h"

namespace moka::gc {

class ClassHistogram {
 public:
  void add(Object* object);
  // Formats the table. The class with the most bytes comes first.
  std::string text() const;

 private:
  struct Count {
    size_t instances = 0;
    size_t bytes = 0;
  };

  std::unordered_map<const Class*, Count> counts_;
};

}  // namespace moka::gc
