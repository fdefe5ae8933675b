// java.lang.reflect.Method, Constructor, Field, Parameter and RecordComponent.
#include "runtime/library/members.h"

#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/heap/values.h"
#include "runtime/library/annotations.h"
#include "runtime/library/support.h"
#include "runtime/link/boxing.h"
#include "runtime/link/resolution.h"

namespace moka::library {
namespace {

constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

Result<Handle> parameterTypes(Thread& self, const Method& method) {
  std::vector<Class*> types;
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    types.push_back(MOKA_TRY(loadType(self, *method.holder->loader, parameter)));
  }
  return newClassArray(self, types);
}

Result<Handle> exceptionTypes(Thread& self, const Method& method) {
  std::vector<Class*> types;
  ByteReader reader(method.attribute("Exceptions"));
  for (int count = reader.u2(); count > 0; count--)
    types.push_back(MOKA_TRY(resolveClass(self, *method.version, reader.u2())));
  return newClassArray(self, types);
}

// Sets the fields that all reflected members have.
Result<void> describeMember(Thread& self, Handle member, const ClassVersion& version, Attributes attributes) {
  setField(member, "clazz", version.holder->mirror());
  setField(member, "signature", MOKA_TRY(attributeText(self, version, attributes.find(*version.pool, "Signature"))));
  setField(member, "annotations", MOKA_TRY(annotationBytes(self, version, attributes, kAnnotations)));
  return {};
}

template <typename Member, typename Filter>
Result<Handle> reflectAll(Thread& self, Class* klass, const std::vector<Member*>& members,
                          std::string_view reflectedClass, bool publicOnly, Filter isWanted) {
  if (!members.empty()) MOKA_TRY(ensureLinked(self, klass));
  std::vector<Handle> reflected;
  for (Member* member : members) {
    if (!isWanted(*member) || (publicOnly && (member->flags & access::kPublic) == 0)) continue;
    HandleScope scope(self);
    reflected.push_back(scope.escape(MOKA_TRY(reflect(self, *member))));
  }
  return newArrayFrom(self, MOKA_TRY(bootClass(self, reflectedClass)), reflected);
}

Result<Handle> getDeclaredFields(Thread& self, Class* klass, bool publicOnly) {
  std::vector<Field*> fields;
  for (Field& field : klass->fields) fields.push_back(&field);
  return reflectAll(self, klass, fields, "java/lang/reflect/Field", publicOnly,
                    [](const Field& field) { return !field.isInjected; });
}

Result<Handle> getDeclaredMethods(Thread& self, Class* klass, bool publicOnly) {
  return reflectAll(self, klass, declaredMethodsOf(*klass), "java/lang/reflect/Method", publicOnly,
                    [](const Method& method) { return method.name[0] != '<'; });
}

Result<Handle> getDeclaredConstructors(Thread& self, Class* klass, bool publicOnly) {
  return reflectAll(self, klass, declaredMethodsOf(*klass), "java/lang/reflect/Constructor", publicOnly,
                    [](const Method& method) { return method.isConstructor(); });
}

Result<Handle> readRecordComponent(Thread& self, const ClassVersion& version, ByteReader& reader) {
  Class* record = version.holder;
  std::string_view name = version.pool->utf8(reader.u2());
  std::string_view descriptor = version.pool->utf8(reader.u2());
  Attributes attributes{reader.position()};
  for (int count = reader.u2(); count > 0; count--) {
    reader.skip(2);
    reader.skip(reader.u4());
  }

  Handle component = MOKA_TRY(newBootInstance(self, "java/lang/reflect/RecordComponent"));
  MOKA_TRY(describeMember(self, component, version, attributes));
  setField(component, "name", MOKA_TRY(internString(self, name)));
  setField(component, "type", MOKA_TRY(loadType(self, *record->loader, descriptor))->mirror());
  setField(component, "typeAnnotations", MOKA_TRY(annotationBytes(self, version, attributes, kTypeAnnotations)));
  if (Method* accessor = record->findMethod(name, fmt::format("(){}", descriptor))) {
    setField(component, "accessor", MOKA_TRY(reflect(self, *accessor)));
  }
  return component;
}

Result<Handle> getRecordComponents(Thread& self, Class* klass) {
  if (!klass->isRecord) return Handle();
  std::vector<Handle> components;
  const ClassVersion& version = *klass->current;
  GroupPin pin(*version.group);
  ByteReader reader(version.attribute("Record"));
  for (int count = reader.u2(); count > 0; count--)
    components.push_back(MOKA_TRY(readRecordComponent(self, version, reader)));
  return newArrayFrom(self, MOKA_TRY(bootClass(self, "java/lang/reflect/RecordComponent")), components);
}

Result<Handle> getMethodParameters(Thread& self, Handle executable) {
  Method* method = &methodOf(self, executable)->current();
  GroupPin pin(method->group());
  Bytes attribute = method->attribute("MethodParameters");
  if (attribute.data() == nullptr) return Handle();

  const ConstantPool& pool = method->pool();
  Class* parameterClass = MOKA_TRY(bootClass(self, "java/lang/reflect/Parameter"));
  std::vector<Handle> parameters;
  ByteReader reader(attribute);
  for (int32_t index = 0, count = reader.u1(); index < count; index++) {
    int nameIndex = reader.u2();
    if (nameIndex != 0 && pool.tag(nameIndex) != PoolTag::Utf8) {
      return raise(self, Error::IllegalArgument, "Wrong type at constant pool index");
    }
    Handle parameter = parameters.emplace_back(MOKA_TRY(newInstance(self, parameterClass)));
    if (nameIndex != 0) setField(parameter, "name", MOKA_TRY(newString(self, pool.utf8(nameIndex))));
    setField(parameter, "modifiers", int32_t{reader.u2()});
    setField(parameter, "executable", executable);
    setField(parameter, "index", index);
  }
  return newArrayFrom(self, parameterClass, parameters);
}

Result<Handle> getMethodTypeAnnotations(Thread& self, Handle executable) {
  Method& body = methodOf(self, executable)->current();
  return annotationBytes(self, *body.version, body.attributes, kTypeAnnotations);
}

Result<Handle> getFieldTypeAnnotations(Thread& self, Handle reflected) {
  Field* field = fieldOf(self, reflected);
  const ClassVersion& version = *field->holder->current;
  return annotationBytes(self, version, version.attributesOf(*field), kTypeAnnotations);
}

}  // namespace

Result<Handle> reflect(Thread& self, Method& identity) {
  Method& method = identity.current();
  GroupPin pin(method.group());
  Class* holder = method.holder;
  Handle member = MOKA_TRY(
      newBootInstance(self, method.isConstructor() ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method"));
  MOKA_TRY(describeMember(self, member, *method.version, method.attributes));
  setField(member, "slot", static_cast<int32_t>(indexOfIdentity(identity)));
  setField(member, "modifiers", int32_t{method.flags & kMethodModifiers});
  setField(member, "parameterTypes", MOKA_TRY(parameterTypes(self, method)));
  setField(member, "exceptionTypes", MOKA_TRY(exceptionTypes(self, method)));
  setField(member, "parameterAnnotations",
           MOKA_TRY(annotationBytes(self, *method.version, method.attributes, "RuntimeVisibleParameterAnnotations")));
  if (method.isConstructor()) return member;

  Class* returnType = MOKA_TRY(loadType(self, *holder->loader, MethodDescriptor(method.descriptor).returnDescriptor()));
  setField(member, "returnType", returnType->mirror());
  setField(member, "name", MOKA_TRY(internString(self, method.name)));
  setField(member, "annotationDefault",
           MOKA_TRY(annotationBytes(self, *method.version, method.attributes, "AnnotationDefault")));
  return member;
}

Result<Handle> reflect(Thread& self, Field& field) {
  Class* holder = field.holder;
  Handle member = MOKA_TRY(newBootInstance(self, "java/lang/reflect/Field"));
  const ClassVersion& version = *holder->current;
  GroupPin pin(*version.group);
  MOKA_TRY(describeMember(self, member, version, version.attributesOf(field)));
  setField(member, "slot", static_cast<int32_t>(&field - holder->fields.data()));
  setField(member, "modifiers", int32_t{field.flags & kFieldModifiers});
  setField(member, "trustedFinal", isTrustedFinal(field));
  setField(member, "name", MOKA_TRY(internString(self, field.name)));
  setField(member, "type", MOKA_TRY(loadType(self, *holder->loader, field.descriptor))->mirror());
  return member;
}

Method* methodOf(Thread& self, Handle executable) {
  Class* holder = classOf(getField(self, executable, "clazz").asHandle());
  return &methodIdentityAt(*holder, getField(self, executable, "slot").asInt());
}

Field* fieldOf(Thread& self, Handle field) {
  return &classOf(getField(self, field, "clazz").asHandle())->fields[getField(self, field, "slot").asInt()];
}

Result<Value> widen(Thread& self, Value value, BasicType from, BasicType to) {
  using enum BasicType;
  if (from == to) return value;
  bool fitsInt = from >= Byte && from <= Int;
  if ((to == Short && from == Byte) || (to == Int && fitsInt)) return value;
  if (fitsInt || from == Long) {
    int64_t integer = fitsInt ? value.asInt() : value.asLong();
    if (to == Long) return Value(integer);
    if (to == Float) return Value(static_cast<float>(integer));
    if (to == Double) return Value(static_cast<double>(integer));
  }
  if (from == Float && to == Double) return Value(double{value.asFloat()});
  return raise(self, Error::IllegalArgument, "argument type mismatch");
}

Result<Value> unboxAndWiden(Thread& self, Handle box, BasicType to) {
  if (!box) return raise(self, Error::IllegalArgument);
  BasicType from = boxedType(box->klass());
  return widen(self, from == BasicType::Reference ? Value(box) : getField(self, box, "value"), from, to);
}

MOKA_EXPORT(JVM_GetClassDeclaredFields, getDeclaredFields);
MOKA_EXPORT(JVM_GetClassDeclaredMethods, getDeclaredMethods);
MOKA_EXPORT(JVM_GetClassDeclaredConstructors, getDeclaredConstructors);
MOKA_EXPORT(JVM_GetRecordComponents, getRecordComponents);
MOKA_EXPORT(JVM_GetMethodParameters, getMethodParameters);
MOKA_EXPORT(JVM_GetMethodTypeAnnotations, getMethodTypeAnnotations);
MOKA_EXPORT(JVM_GetFieldTypeAnnotations, getFieldTypeAnnotations);

}  // namespace moka::library
