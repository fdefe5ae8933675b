// The table of the class-file attributes that the VM knows (JVMS 4.7): where each may appear, from which version on,
// and how its content is checked. An attribute that appears in another place, or in an older class file, is ignored.
#pragma once

#include <cstdint>
#include <string_view>

namespace moka {

// What an attribute belongs to.
enum AttributePlace : uint8_t { kInClass = 1, kInField = 2, kInMethod = 4, kInCode = 8, kInComponent = 16 };

// The layout of an attribute's content, which tells FormatChecker how to check it.
enum class AttributeShape : uint8_t {
  Opaque,  // Not checked by FormatChecker. The code that reads the attribute checks it.
  Empty,
  Text,
  Class,
  Classes,
  EnclosingMethod,
  Parameters,
  InnerClasses,
  LineNumbers,
  Variables,
  VariableTypes,
  Record,
};

struct AttributeRule {
  std::string_view name;
  uint8_t places;
  uint8_t firstVersion;
  AttributeShape shape;
  bool mayRepeat = false;
};

inline constexpr uint8_t kInDeclarations = kInClass | kInField | kInMethod | kInComponent;

// The table is searched in order, so the most frequent attributes come first.
inline constexpr AttributeRule kAttributeRules[] = {
    {"Code", kInMethod, 45, AttributeShape::Opaque},
    {"LineNumberTable", kInCode, 45, AttributeShape::LineNumbers, true},
    {"LocalVariableTable", kInCode, 45, AttributeShape::Variables, true},
    {"StackMapTable", kInCode, 50, AttributeShape::Opaque},
    {"Signature", kInDeclarations, 49, AttributeShape::Text},
    {"LocalVariableTypeTable", kInCode, 49, AttributeShape::VariableTypes, true},
    {"Exceptions", kInMethod, 45, AttributeShape::Classes, true},
    {"ConstantValue", kInField, 45, AttributeShape::Opaque},
    {"SourceFile", kInClass, 45, AttributeShape::Text},
    {"InnerClasses", kInClass, 45, AttributeShape::InnerClasses},
    {"RuntimeVisibleAnnotations", kInDeclarations, 49, AttributeShape::Opaque},
    {"RuntimeVisibleTypeAnnotations", kInDeclarations, 49, AttributeShape::Opaque},
    {"RuntimeVisibleParameterAnnotations", kInMethod, 49, AttributeShape::Opaque},
    {"AnnotationDefault", kInMethod, 49, AttributeShape::Opaque},
    {"MethodParameters", kInMethod, 45, AttributeShape::Parameters},
    {"EnclosingMethod", kInClass, 49, AttributeShape::EnclosingMethod},
    {"BootstrapMethods", kInClass, 51, AttributeShape::Opaque},
    {"NestHost", kInClass, 55, AttributeShape::Class},
    {"NestMembers", kInClass, 55, AttributeShape::Classes},
    {"Record", kInClass, 60, AttributeShape::Record},
    {"PermittedSubclasses", kInClass, 61, AttributeShape::Classes},
    {"SourceDebugExtension", kInClass, 45, AttributeShape::Opaque},
    {"Synthetic", kInClass | kInField | kInMethod, 45, AttributeShape::Empty, true},
    {"Deprecated", kInClass | kInField | kInMethod, 45, AttributeShape::Empty, true},
};

// The index of the attribute's rule in kAttributeRules, or -1 if the attribute is unknown.
constexpr int attributeRuleOf(std::string_view name) {
  for (int index = 0; index < std::ssize(kAttributeRules); index++) {
    if (kAttributeRules[index].name == name) return index;
  }
  return -1;
}

}  // namespace moka
