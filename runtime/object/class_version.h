// One class file of a class. A class has more than one only if an agent redefines it.
//
// Redefining changes nothing that exists. The new version has its own constant pool and its own Methods, called bodies.
// A method's first body remains the identity that tables, sites, handles and ids refer to, and a call of it is passed
// on to its current body. So a frame goes on with the body, the pool and the sites that it began with.
//
// A later version is a ClassGroup of its own. It is freed once it is not current, and no frame, stack trace, compiled
// code or GroupPin refers to it. One that adds a method holds an identity, so it stays as long as the class does.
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
  std::span<uint16_t> methodIndex;  // For `methods`, like Class::methodIndex.
  // The identities that redefinitions have added up to this version, oldest first. Some may have been deleted since.
  std::span<Method*> addedMethods;

  Bytes contents() const;                              // The file that is in force, from its constant pool on.
  Method* findBody(const Signature& signature) const;  // Null if this file has no such method.
  Bytes attribute(std::string_view name) const { return attributes.find(*pool, name); }
  Attributes attributesOf(const Field& field) const { return fields[&field - holder->fields.data()].attributes; }
};

// The identities of all the methods that the class has ever had: those of its first file, then the added ones. A
// method's index here never changes.
std::vector<Method*> methodIdentitiesOf(const Class& klass);
Method& methodIdentityAt(const Class& klass, size_t index);
size_t indexOfIdentity(const Method& identity);

// The same without those that have been deleted, so the methods that the class declares now.
std::vector<Method*> declaredMethodsOf(const Class& klass);

}  // namespace moka
