// jdk.internal.reflect.ConstantPool, through which the JDK parses annotations. Its field constantPoolOop holds the
// class's mirror, so each function here receives the Class.
#include <algorithm>

#include "runtime/bytecode/constant_pool.h"

#include "runtime/library/annotations.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/resolution.h"

namespace moka::library {
namespace {

// Returns the class's pool, after checking that the index is in range and that its entry has one of the tags. With no
// tags, any entry will do.
template <PoolTag... Tags>
Result<const ConstantPool*> poolWith(Thread& self, Class* klass, int index) {
  const ConstantPool* pool = klass->pool;
  if (index <= 0 || index >= pool->size())
    return raise(self, Error::IllegalArgument, "Constant pool index out of bounds");
  if (sizeof...(Tags) != 0 && ((pool->tag(index) != Tags) && ...)) {
    return raise(self, Error::IllegalArgument, "Wrong type at constant pool index");
  }
  return pool;
}

constexpr auto poolWithMember = poolWith<PoolTag::FieldRef, PoolTag::MethodRef, PoolTag::InterfaceMethodRef>;

jint getSize(Thread& /*self*/, Unused, Class* klass) { return klass->pool->size(); }

Result<jbyte> getTag(Thread& self, Unused, Class* klass, jint index) {
  return static_cast<jbyte>(MOKA_TRY(poolWith<>(self, klass, index))->tag(index));
}

// The data of a constant with this tag that only a redefinition has brought: see annotations.h. Otherwise empty.
std::string laterData(Class* klass, int index, PoolTag tag) {
  std::string entry = index >= klass->pool->size() ? laterConstant(klass, index) : "";
  return !entry.empty() && PoolTag(entry[0]) == tag ? entry.substr(1) : "";
}

template <typename T, PoolTag Tag>
Result<T> getNumber(Thread& self, Unused, Class* klass, jint index) {
  if (std::string data = laterData(klass, index, Tag); !data.empty()) {
    std::array<char, sizeof(T)> littleEndian{};
    std::reverse_copy(data.begin(), data.end(), littleEndian.begin());
    return std::bit_cast<T>(littleEndian);
  }
  const ConstantPool* pool = MOKA_TRY(poolWith<Tag>(self, klass, index));
  if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(pool->bits32(index));
  } else {
    return std::bit_cast<T>(pool->bits64(index));
  }
}

Result<Handle> getString(Thread& self, Unused, Class* klass, jint index) {
  return internString(self, MOKA_TRY(poolWith<PoolTag::String>(self, klass, index))->text(index));
}

Result<Handle> getUtf8(Thread& self, Unused, Class* klass, jint index) {
  if (std::string data = laterData(klass, index, PoolTag::Utf8); !data.empty()) return newString(self, data.substr(2));
  return newString(self, MOKA_TRY(poolWith<PoolTag::Utf8>(self, klass, index))->utf8(index));
}

template <bool Loads>
Result<Class*> getClass(Thread& self, Unused, Class* klass, jint index) {
  const ConstantPool* pool = MOKA_TRY(poolWith<PoolTag::Class>(self, klass, index));
  if (Loads) return resolveClass(self, *klass->original, index);
  if (auto* resolved = pool->resolved<Class>(index)) return resolved;
  return klass->loader->findLoaded(pool->text(index));
}

template <bool Loads, auto Lookup, PoolTag... Tags>
Result<Handle> getMember(Thread& self, Unused, Class* klass, jint index) {
  const ConstantPool* pool = MOKA_TRY(poolWith<Tags...>(self, klass, index));
  Class* holder = MOKA_TRY(getClass<Loads>(self, nullptr, klass, pool->classIndex(index)));
  if (holder == nullptr) return Handle();
  auto* member = Lookup(holder, pool->memberName(index), pool->memberDescriptor(index));
  if (member != nullptr) return reflect(self, *member);
  return raiseMessage(self, MOKA_TRY(bootClass(self, "java/lang/RuntimeException")),
                      "Unable to look up member in target class");
}

Result<jint> getClassRefIndex(Thread& self, Unused, Class* klass, jint index) {
  return MOKA_TRY(poolWithMember(self, klass, index))->classIndex(index);
}

Result<Handle> getMemberRefInfo(Thread& self, Unused, Class* klass, jint index) {
  const ConstantPool* pool = MOKA_TRY(poolWithMember(self, klass, index));
  return newStringArray(self, {std::string(pool->text(pool->classIndex(index))), std::string(pool->memberName(index)),
                               std::string(pool->memberDescriptor(index))});
}

Result<jint> getNameAndTypeRefIndex(Thread& self, Unused, Class* klass, jint index) {
  constexpr auto poolWithReference =
      poolWith<PoolTag::FieldRef, PoolTag::MethodRef, PoolTag::InterfaceMethodRef, PoolTag::InvokeDynamic>;
  return MOKA_TRY(poolWithReference(self, klass, index))->second(index);
}

Result<Handle> getNameAndTypeRefInfo(Thread& self, Unused, Class* klass, jint index) {
  const ConstantPool* pool = MOKA_TRY(poolWith<PoolTag::NameAndType>(self, klass, index));
  return newStringArray(self,
                        {std::string(pool->utf8(pool->first(index))), std::string(pool->utf8(pool->second(index)))});
}

}  // namespace

MOKA_EXPORT(JVM_ConstantPoolGetClassAt, getClass<true>);
MOKA_EXPORT(JVM_ConstantPoolGetClassAtIfLoaded, getClass<false>);
MOKA_EXPORT(JVM_ConstantPoolGetClassRefIndexAt, getClassRefIndex);
MOKA_EXPORT(JVM_ConstantPoolGetDoubleAt, getNumber<jdouble, PoolTag::Double>);
MOKA_EXPORT(JVM_ConstantPoolGetFieldAt, getMember<true, lookupField, PoolTag::FieldRef>);
MOKA_EXPORT(JVM_ConstantPoolGetFieldAtIfLoaded, getMember<false, lookupField, PoolTag::FieldRef>);
MOKA_EXPORT(JVM_ConstantPoolGetFloatAt, getNumber<jfloat, PoolTag::Float>);
MOKA_EXPORT(JVM_ConstantPoolGetIntAt, getNumber<jint, PoolTag::Integer>);
MOKA_EXPORT(JVM_ConstantPoolGetLongAt, getNumber<jlong, PoolTag::Long>);
MOKA_EXPORT(JVM_ConstantPoolGetMemberRefInfoAt, getMemberRefInfo);
MOKA_EXPORT(JVM_ConstantPoolGetMethodAt,
            getMember<true, lookupMethod, PoolTag::MethodRef, PoolTag::InterfaceMethodRef>);
MOKA_EXPORT(JVM_ConstantPoolGetMethodAtIfLoaded,
            getMember<false, lookupMethod, PoolTag::MethodRef, PoolTag::InterfaceMethodRef>);
MOKA_EXPORT(JVM_ConstantPoolGetNameAndTypeRefIndexAt, getNameAndTypeRefIndex);
MOKA_EXPORT(JVM_ConstantPoolGetNameAndTypeRefInfoAt, getNameAndTypeRefInfo);
MOKA_EXPORT(JVM_ConstantPoolGetSize, getSize);
MOKA_EXPORT(JVM_ConstantPoolGetStringAt, getString);
MOKA_EXPORT(JVM_ConstantPoolGetTagAt, getTag);
MOKA_EXPORT(JVM_ConstantPoolGetUTF8At, getUtf8);

}  // namespace moka::library
