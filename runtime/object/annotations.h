// Reads the annotations that affect the VM (JVMS 4.7.16). A class with malformed annotations must still load, so this
// code accepts any bytes.
#pragma once

#include "runtime/bytecode/constant_pool.h"
#include "runtime/object/class.h"

namespace moka {

// Skips `count` element values. With `named`, each is preceded by its name.
inline void skipAnnotationValues(ByteReader& in, int count, bool named, int depth) {
  constexpr int kMaxAnnotationDepth = 64;
  for (; count > 0 && !in.atEnd() && depth < kMaxAnnotationDepth; count--) {
    if (named) in.skip(2);
    uint8_t tag = in.u1();
    if (tag != '[') in.skip(tag == 'e' ? 4 : 2);
    if (tag == '[' || tag == '@') skipAnnotationValues(in, in.u2(), tag == '@', depth + 1);
  }
}

// Calls visit(descriptor, values) for each run-time visible annotation. `values` is a reader positioned at the count of
// the annotation's name-value pairs.
template <typename Visit>
void forEachAnnotation(const ConstantPool& pool, Attributes attributes, Visit visit) {
  ByteReader in(attributes.find(pool, "RuntimeVisibleAnnotations"));
  for (int count = in.u2(); count > 0 && !in.atEnd(); count--) {
    if (int type = in.u2(); pool.tag(type) == PoolTag::Utf8) visit(pool.utf8(type), in);
    skipAnnotationValues(in, in.u2(), true, 0);
  }
}

}  // namespace moka
