#include "runtime/link/constants.h"

#include "runtime/bytecode/constant_pool.h"
#include "runtime/heap/strings.h"
#include "runtime/heap/values.h"
#include "runtime/link/failures.h"
#include "runtime/link/loader.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/method_handles.h"
#include "runtime/link/resolution.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

Result<Handle> makeObject(Thread& self, ClassVersion& from, int index) {
  const ConstantPool& pool = *from.pool;
  MOKA_TRY(metaspace::checkRoomToRun(self));
  if (pool.tag(index) == PoolTag::String) return internString(self, pool.text(index));
  if (self.isQuiet) return Thrown{};
  if (pool.tag(index) == PoolTag::MethodType) return makeMethodType(self, from.holder, pool.text(index));
  if (pool.tag(index) == PoolTag::MethodHandle) return makeMethodHandleConstant(self, from, index);
  return makeDynamicConstant(self, from, index);
}

Result<Handle> resolveObject(Thread& self, ClassVersion& from, int index) {
  ConstantPool& pool = *from.pool;
  auto isResolved = [&] { return pool.resolved<Object*>(index) != nullptr; };
  auto resolve = [&] { return makeObject(self, from, index); };
  auto publish = [&](Handle object) { pool.results[index] = from.group->roots.add(object.get()); };
  if (!isResolved()) MOKA_TRY(resolveOnce(self, from, &pool.results[index], isResolved, resolve, publish));
  return Handle(pool.resolved<Object*>(index));
}

}  // namespace

Result<Value> resolveConstant(Thread& self, ClassVersion& from, int index) {
  const ConstantPool& pool = *from.pool;
  switch (pool.tag(index)) {
    case PoolTag::Integer: return Value::primitive(BasicType::Int, pool.bits32(index));
    case PoolTag::Float: return Value::primitive(BasicType::Float, pool.bits32(index));
    case PoolTag::Long: return Value::primitive(BasicType::Long, pool.bits64(index));
    case PoolTag::Double: return Value::primitive(BasicType::Double, pool.bits64(index));
    case PoolTag::Class: return Value(MOKA_TRY(resolveClass(self, from, index))->mirror());
    default: break;
  }
  Handle object = MOKA_TRY(resolveObject(self, from, index));
  if (pool.tag(index) != PoolTag::Dynamic) return Value(object);
  BasicType type = basicTypeOf(pool.memberDescriptor(index)[0]);
  return type == BasicType::Reference ? Value(object) : loadValue(self, object.get(), Object::kHeaderSize, type);
}

}  // namespace moka
