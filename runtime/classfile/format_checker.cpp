// The checks of names, modifiers and attributes.
#include "runtime/classfile/format_checker.h"

#include <bit>

#include "runtime/bytecode/descriptor.h"

namespace moka {
namespace {

using namespace access;  // NOLINT: the modifiers.

constexpr int kJava5 = 49, kJava6 = 50, kJava7 = 51, kJava8 = 52, kJava17 = 61;

bool hasTwoVisibilities(uint16_t flags) {
  return std::popcount<uint16_t>(flags & (kPublic | kPrivate | kProtected)) > 1;
}

// Returns `flags` from the version `first` on, and none before it. Older class files may set such flags freely.
uint16_t flagsSince(int version, int first, uint16_t flags) { return version >= first ? flags : 0; }

}  // namespace

bool FormatChecker::setError(ClassFileError::Kind kind, std::string message) {
  error_ = {kind, std::move(message)};
  return false;
}

bool FormatChecker::isValid(int index, Text kind) {
  constexpr bool (*kTests[])(std::string_view) = {isValidClassName, isValidFieldName, isValidMethodName,
                                                  isValidFieldDescriptor, isValidMethodDescriptor};
  int bit = 1 << static_cast<int>(kind);
  if (isTrusted() || (validTexts_[index] & bit) != 0) return true;
  bool isMemberName = kind == Text::FieldName || kind == Text::MethodName;
  std::string_view text = pool().utf8(index);
  if (isMemberName && !options_.isVerified ? text.empty() : !kTests[static_cast<int>(kind)](text)) return false;
  validTexts_[index] |= bit;
  return true;
}

bool FormatChecker::checkMember(int name, int descriptor, bool isField) {
  if (!expect(name, PoolTag::Utf8) || !expect(descriptor, PoolTag::Utf8)) return false;
  if (isTrusted()) return true;
  std::string_view nameText = pool().utf8(name);
  std::string_view type = pool().utf8(descriptor);
  if (!isValid(name, isField ? Text::FieldName : Text::MethodName)) {
    return refuse("Illegal {} name \"{}\" in class {}", isField ? "field" : "method", nameText, name_);
  }
  bool fits = isValid(descriptor, isField ? Text::FieldDescriptor : Text::MethodDescriptor);
  if (fits && !isField && nameText[0] == '<') {
    fits = nameText == "<clinit>" && version() >= kJava7 ? type == "()V" : type.ends_with(")V");
  }
  return fits || refuse("{} \"{}\" in class {} has illegal signature \"{}\"", isField ? "Field" : "Method", nameText,
                        name_, type);
}

bool FormatChecker::checkClassFlags(uint16_t flags) {
  if (!options_.isVerified) return true;
  bool isInterface = (flags & kInterface) != 0;
  bool isAbstract = (flags & kAbstract) != 0 || (isInterface && version() < kJava6);
  uint16_t forbidden =
      flagsSince(version(), kJava5, isInterface ? kSuper | kEnum : kAnnotation) | (isAbstract ? kFinal : 0);
  return ((flags & forbidden) == 0 && (isAbstract || !isInterface)) ||
         refuse("Illegal class modifiers in class {}: 0x{:X}", name_, flags);
}

bool FormatChecker::checkFieldFlags(uint16_t flags) {
  if (!options_.isVerified) return true;
  uint16_t required = isInterface() ? kPublic | kStatic | kFinal : 0;
  uint16_t forbidden = isInterface() ? kTransient | flagsSince(version(), kJava5, kEnum) : 0;
  if ((flags & kFinal) != 0) forbidden |= kVolatile;
  return ((flags & (required | forbidden)) == required && !hasTwoVisibilities(flags)) ||
         refuse("Illegal field modifiers in class {}: 0x{:X}", name_, flags);
}

bool FormatChecker::checkMethodFlags(const Method& method) {
  if (isInterface() && method.isConstructor()) return fail("Interface cannot have a method named <init>");
  if (!options_.isVerified && !(method.isAbstract() && method.isStatic())) return true;
  uint16_t required = 0;
  uint16_t forbidden = 0;
  if (method.isAbstract()) {
    forbidden = kFinal | kNative | kPrivate | kStatic |
                flagsSince(version(), kJava5, kSynchronized | (version() < kJava17 ? kStrict : 0));
  }
  if (method.isConstructor()) {
    forbidden |= kStatic | kFinal | kSynchronized | kNative | kAbstract | flagsSince(version(), kJava5, kBridge);
  } else if (isInterface() && version() < kJava8) {
    required = kPublic | kAbstract;
  } else if (isInterface()) {
    required = method.isPrivate() ? 0 : kPublic;
    forbidden |= kProtected | kFinal | kNative | kSynchronized;
  }
  return ((method.flags & (required | forbidden)) == required && !hasTwoVisibilities(method.flags)) ||
         refuse("Method {} in class {} has illegal modifiers: 0x{:X}", method.name, name_, method.flags);
}

bool FormatChecker::readAttributes(ByteReader& in, Attributes& attributes, AttributePlace place, const Method* method) {
  static_assert(std::size(kAttributeRules) <= 32);
  attributes.table = in.position();
  uint32_t seen = 0;
  for (int count = in.u2(); count > 0; count--) {
    int name = in.u2();
    Bytes content = in.bytes(in.u4());
    if (in.truncated()) break;
    if (!expect(name, PoolTag::Utf8)) return false;
    if (isTrusted()) continue;
    int index = attributeRuleOf(pool().utf8(name));
    if (index < 0) continue;
    const AttributeRule& rule = kAttributeRules[index];
    if ((rule.places & place) == 0 || version() < rule.firstVersion) continue;
    if (!rule.mayRepeat && (seen >> index & 1) != 0) return fail("Multiple '{}' attributes", rule.name);
    seen |= 1U << index;
    if (!checkAttribute(index, content, method)) return false;
  }
  return !in.truncated() || fail("Attribute runs past its end");
}

bool FormatChecker::checkAttribute(int rule, Bytes content, const Method* method) {
  ByteReader in(content);
  bool isGood = true;
  switch (kAttributeRules[rule].shape) {
    case AttributeShape::Opaque: return true;
    case AttributeShape::Empty: break;
    case AttributeShape::Text: isGood = expect(in.u2(), PoolTag::Utf8); break;
    case AttributeShape::Class: isGood = expect(in.u2(), PoolTag::Class); break;
    case AttributeShape::Classes:
      for (int count = in.u2(); count > 0 && isGood; count--) isGood = expect(in.u2(), PoolTag::Class);
      break;
    case AttributeShape::EnclosingMethod:
      isGood = expect(in.u2(), PoolTag::Class) && expectOrZero(in.u2(), PoolTag::NameAndType);
      break;
    case AttributeShape::Parameters: in.skip(size_t{4} * in.u1()); break;
    case AttributeShape::InnerClasses: isGood = checkInnerClasses(in); break;
    case AttributeShape::LineNumbers: isGood = checkLineNumbers(in, *method); break;
    case AttributeShape::Variables: isGood = checkLocalVariables(in, *method, true); break;
    case AttributeShape::VariableTypes: isGood = checkLocalVariables(in, *method, false); break;
    case AttributeShape::Record: isGood = checkRecord(in); break;
  }
  // The content must fill the attribute exactly. If it ran past the end, the length is the error to report.
  if (!in.truncated() && (!isGood || in.atEnd())) return isGood;
  return fail("Wrong {} attribute length {}", kAttributeRules[rule].name, content.size());
}

bool FormatChecker::checkInnerClasses(ByteReader& in) {
  for (int count = in.u2(); count > 0; count--) {
    int inner = in.u2();
    int outer = in.u2();
    if (!expect(inner, PoolTag::Class) || !expectOrZero(outer, PoolTag::Class) ||
        !expectOrZero(in.u2(), PoolTag::Utf8) || !checkClassFlags(in.u2())) {
      return false;
    }
    if (inner == outer) return fail("Class is both outer and inner class");
    if (outer != 0 && pool().text(outer)[0] == '[')
      return fail("Outer class is an array class in InnerClasses attribute");
  }
  return true;
}

bool FormatChecker::checkLineNumbers(ByteReader& in, const Method& method) {
  for (int count = in.u2(); count > 0 && !in.truncated(); count--) {
    if (in.u2() >= method.codeLength) return fail("Invalid pc in LineNumberTable");
    in.skip(2);
  }
  return true;
}

bool FormatChecker::checkLocalVariables(ByteReader& in, const Method& method, bool hasDescriptors) {
  if (!options_.isVerified) {
    in.skip(size_t{10} * in.u2());
    return true;
  }
  const char* table = hasDescriptors ? "LocalVariableTable" : "LocalVariableTypeTable";
  for (int count = in.u2(); count > 0; count--) {
    int start = in.u2();
    int length = in.u2();
    int name = in.u2();
    int type = in.u2();
    int slot = in.u2();
    if (start >= method.codeLength) return fail("Invalid pc {} in {}", start, table);
    if (start + length > method.codeLength) return fail("Invalid length {} in {}", length, table);
    if (!(hasDescriptors ? checkMember(name, type, true)
                         : expect(name, PoolTag::Utf8) && expect(type, PoolTag::Utf8))) {
      return false;
    }
    int slots = hasDescriptors ? slotCount(basicTypeOf(pool().utf8(type)[0])) : 1;
    if (slot + slots > method.maxLocals) return fail("Invalid index {} in {}", slot, table);
  }
  return true;
}

bool FormatChecker::checkRecord(ByteReader& in) {
  for (int count = in.u2(); count > 0; count--) {
    int name = in.u2();
    Attributes attributes;
    if (!checkMember(name, in.u2(), true) || !readAttributes(in, attributes, kInComponent)) return false;
  }
  return true;
}

}  // namespace moka
