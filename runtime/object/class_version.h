// One class file of a class. A class has more than one only if an agent redefines it.
//
// Redefining changes nothing that exists. The new version has its own constant pool and its own Methods, called bodies.
// The Methods of the first version remain the identities that tables, sites, handles and ids refer to, and a call of
// one is passed on to its current body. So a frame goes on with the body, the pool and the sites that it began with.
//
// A later version is a ClassGroup of its own. It is freed once it is not current, and no frame, stack trace, compiled
// code or GroupPin refers to it.
#pragma once

#include "runtime/object/class.h"

namespace moka {

struct ClassVersion {
  Low<Class> holder;
  Attributes attributes;
  // Where each entry of the BootstrapMethods attribute begins. Null until one is needed.
  Low<uint32_t> bootstrapOffsets;
  uint16_t minorVersion;
  ClassGroup* group;
  ConstantPool* pool;
  std::span<Field> fields;    // In the order of the class's own. Of a later version's, only the attributes are used.
  std::span<Method> methods;  // In the order of this file.
  // The file as it was before the agents that can retransform saw it. A retransformation starts again from that.
  Bytes baseFile;

  Bytes attribute(std::string_view name) const { return attributes.find(*pool, name); }
  Attributes attributesOf(const Field& field) const { return fields[&field - holder->fields.data()].attributes; }
};

}  // namespace moka
