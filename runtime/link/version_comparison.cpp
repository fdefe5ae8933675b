#include "runtime/link/version_comparison.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "runtime/base/flags.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/method_handles.h"

namespace moka {
namespace {

using enum RedefinitionFault;

bool hasSameSupertypes(const Class& klass, const ParsedClass& parsed) {
  auto nameAt = [&](uint16_t index) { return index != 0 ? parsed.pool->text(index) : ""; };
  return nameAt(parsed.superIndex) == (klass.super != nullptr ? klass.super->name : "") &&
         std::ranges::equal(parsed.interfaceIndices, klass.interfaces, {}, nameAt, &Class::name);
}

// The names of the classes that an attribute lists, in any order. NestHost has one, and no count.
std::multiset<std::string_view> classesIn(const ConstantPool& pool, Attributes attributes, std::string_view name) {
  Bytes attribute = attributes.find(pool, name);
  ByteReader reader(attribute);
  std::multiset<std::string_view> names;
  for (int count = name == "NestHost" ? !attribute.empty() : reader.u2(); count > 0; count--) {
    uint16_t index = reader.u2();
    if (pool.tag(index) == PoolTag::Class) names.insert(pool.text(index));
  }
  return names;
}

// The name, the descriptor and the generic signature of each component of a record.
std::vector<std::string_view> recordComponentsIn(const ConstantPool& pool, Attributes attributes) {
  std::vector<std::string_view> texts;
  ByteReader reader(attributes.find(pool, "Record"));
  for (int components = reader.u2(); components > 0; components--) {
    texts.push_back(pool.utf8(reader.u2()));
    texts.push_back(pool.utf8(reader.u2()));
    uint16_t signature = ByteReader(Attributes{reader.position()}.find(pool, "Signature")).u2();
    texts.push_back(pool.tag(signature) == PoolTag::Utf8 ? pool.utf8(signature) : "");
    for (int count = reader.u2(); count > 0; count--) {
      reader.skip(2);
      reader.skip(reader.u4());
    }
  }
  return texts;
}

bool hasSameAttributes(const Class& klass, const ParsedClass& parsed) {
  for (std::string_view name : {"NestHost", "NestMembers", "PermittedSubclasses"}) {
    if (classesIn(*klass.pool, klass.attributes, name) != classesIn(*parsed.pool, parsed.attributes, name))
      return false;
  }
  return recordComponentsIn(*klass.pool, klass.attributes) == recordComponentsIn(*parsed.pool, parsed.attributes);
}

bool isSameField(const Field& first, const Field& second) {
  return first.name == second.name && first.descriptor == second.descriptor && first.flags == second.flags;
}

// Such a method is in no dispatch table, and changes nothing about overriding.
bool mayBeAddedOrDeleted(const Method& method) {
  return flags::AllowRedefinitionToAddDeleteMethods && method.isPrivate() && (method.isStatic() || method.isFinal());
}

// Compares the constants of two versions by what they say.
class ConstantComparison {
 public:
  ConstantComparison(ClassVersion& first, ClassVersion& second) : first_(first), second_(second) {}

  bool areSame(int a, int b, int depth = 0) const {
    constexpr int kMaxDepth = 8;  // Dynamic constants may form a cycle.
    const ConstantPool& first = *first_.pool;
    const ConstantPool& second = *second_.pool;
    if (first.tag(a) != second.tag(b) || depth > kMaxDepth) return false;
    auto areSameMember = [&] {
      return first.memberName(a) == second.memberName(b) && first.memberDescriptor(a) == second.memberDescriptor(b);
    };
    switch (first.tag(a)) {
      case PoolTag::Integer:
      case PoolTag::Float: return first.bits32(a) == second.bits32(b);
      case PoolTag::Long:
      case PoolTag::Double: return first.bits64(a) == second.bits64(b);
      case PoolTag::Class:
      case PoolTag::String:
      case PoolTag::MethodType: return first.text(a) == second.text(b);
      case PoolTag::FieldRef:
      case PoolTag::MethodRef:
      case PoolTag::InterfaceMethodRef:
        return areSameMember() && areSame(first.classIndex(a), second.classIndex(b), depth);
      case PoolTag::MethodHandle:
        return first.handleKind(a) == second.handleKind(b) &&
               areSame(first.handleMember(a), second.handleMember(b), depth);
      case PoolTag::Dynamic:
      case PoolTag::InvokeDynamic:
        return areSameMember() && std::ranges::equal(bootstrapOf(first_, a), bootstrapOf(second_, b),
                                                     [&](int x, int y) { return areSame(x, y, depth + 1); });
      default: return true;
    }
  }

 private:
  // The indices of a dynamic constant's bootstrap method and its arguments.
  static std::vector<int> bootstrapOf(ClassVersion& version, int index) {
    ByteReader reader(bootstrapEntry(version, version.pool->first(index)));
    std::vector<int> indices = {reader.u2()};
    for (int count = reader.u2(); count > 0; count--) indices.push_back(reader.u2());
    return indices;
  }

  ClassVersion& first_;
  ClassVersion& second_;
};

}  // namespace

Result<void, RedefinitionFault> checkSameShape(const Class& klass, const ParsedClass& parsed) {
  if (parsed.pool->text(parsed.pool->thisIndex) != klass.name) return NamesDiffer;
  if (!hasSameSupertypes(klass, parsed)) return HierarchyChanged;
  if (parsed.flags != klass.flags) return ClassModifiersChanged;
  if (!hasSameAttributes(klass, parsed)) return AttributeChanged;
  if (!std::ranges::equal(klass.fields, parsed.fields, isSameField)) return FieldsChanged;
  std::unordered_set<const Method*> kept;
  for (const Method& method : parsed.methods) {
    const Method* present = klass.findMethod(method.signature());
    if (present == nullptr && !mayBeAddedOrDeleted(method)) return MethodAdded;
    if (present != nullptr && !haveSameModifiers(*present, method)) return MethodModifiersChanged;
    kept.insert(present);
  }
  for (const Method* method : declaredMethodsOf(klass)) {
    if (!kept.contains(method) && !mayBeAddedOrDeleted(*method)) return MethodDeleted;
  }
  return {};
}

bool haveSameModifiers(const Method& first, const Method& second) {
  return ((first.flags ^ second.flags) & ~access::kNative) == 0;
}

bool areEquivalent(const Method& first, const Method& second) {
  if ((first.kind == MethodKind::Deleted) != (second.kind == MethodKind::Deleted)) return false;
  if (first.codeLength != second.codeLength || first.maxLocals != second.maxLocals ||
      first.maxStack != second.maxStack || first.handlerCount != second.handlerCount) {
    return false;
  }
  ConstantComparison constants(*first.version, *second.version);
  for (int i = 0; i < first.handlerCount; i++) {
    ExceptionHandler a = first.handler(i), b = second.handler(i);
    if (a.start != b.start || a.end != b.end || a.target != b.target || !constants.areSame(a.classIndex, b.classIndex))
      return false;
  }
  for (int bci = 0; bci < first.codeLength;) {
    Instruction a(first.code(), bci), b(second.code(), bci);
    if (!a.isWellFormed() || !b.isWellFormed() || a.opcode() != b.opcode() || a.length() != b.length()) return false;
    // An index into the pool follows the opcode. Whatever comes after that is compared as it is.
    bool usesPool = a.info().has(BytecodeInfo::kUsesPool);
    int skipped = usesPool ? std::min(a.length(), 3) : 0;
    if (usesPool && !constants.areSame(a.poolIndex(), b.poolIndex())) return false;
    if (!std::ranges::equal(first.code().subspan(bci + skipped, a.length() - skipped),
                            second.code().subspan(bci + skipped, a.length() - skipped))) {
      return false;
    }
    bci = a.nextBci();
  }
  return true;
}

}  // namespace moka
