#include "runtime/classfile/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "runtime/classfile/constant_pool.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

constexpr int kMaxArgumentSlots = 255;
constexpr int kMaxAnnotationDepth = 64;
constexpr uint16_t kPreviewMinorVersion = 0xFFFF;

constexpr std::pair<std::string_view, Trait> kTraitAnnotations[] = {
    {"Ljdk/internal/reflect/CallerSensitive;", Trait::CallerSensitive},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", Trait::CompiledLambdaForm},
    {"Ljdk/internal/vm/annotation/Hidden;", Trait::Hidden},
    {"Ljdk/internal/vm/annotation/ForceInline;", Trait::ForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", Trait::DontInline},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", Trait::IntrinsicCandidate},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", Trait::Scoped},
};

void skipAnnotationValues(ByteReader& in, int count, bool named, int depth) {
  for (; count > 0 && !in.atEnd() && depth < kMaxAnnotationDepth; count--) {
    if (named) in.skip(2);
    uint8_t tag = in.u1();
    if (tag != '[') in.skip(tag == 'e' ? 4 : 2);
    if (tag == '[' || tag == '@') skipAnnotationValues(in, in.u2(), tag == '@', depth + 1);
  }
}

// Each step returns false once there is an error.
class Parser {
 public:
  Parser(Bytes bytes, Arena& arena, ParseOptions options) : in_(bytes), arena_(arena), options_(options) {}

  ParsedClass parse() && {
    if (parseVersion() && parsePool() && checkPool() && parseSupertypes() && parseFields() && parseMethods() &&
        parseAttributes(in_, result_.attributes) && checkBootstrapMethods() && !in_.atEnd()) {
      fail("Extra bytes at the end");
    }
    if (in_.truncated()) result_.error = "Truncated class file";
    return std::move(result_);
  }

 private:
  template <typename... Args>
  bool fail(fmt::format_string<Args...> format, Args&&... args) {
    result_.error = fmt::format(format, std::forward<Args>(args)...);
    return false;
  }

  ConstantPool& pool() const { return *result_.pool; }

  bool expect(int index, PoolTag tag) {
    return pool().tag(index) == tag || fail("Invalid constant pool index {}", index);
  }

  bool checkText(bool (*isValid)(std::string_view), std::string_view what, std::string_view text) {
    return options_.isBoot || isValid(text) || fail("Illegal {} \"{}\"", what, text);
  }

  bool parseVersion() {
    uint32_t magic = in_.u4();
    uint16_t minor = result_.minorVersion = in_.u2();
    uint16_t major = result_.majorVersion = in_.u2();
    if (magic != 0xCAFEBABE) return fail("Incompatible magic value {}", magic);
    result_.isUnsupportedVersion = !in_.truncated();
    if (major > kMaxClassFileVersion) {
      return fail(
          "has been compiled by a more recent version of the Java Runtime (class file version {}.{}), this version of "
          "the Java Runtime only recognizes class file versions up to {}.0",
          major, minor, kMaxClassFileVersion);
    }
    if (major < kMinClassFileVersion) return fail("has the invalid class file version {}.{}", major, minor);
    if (major == kMaxClassFileVersion && minor == kPreviewMinorVersion) {
      if (!options_.allowsPreview) return fail("uses preview features. Try running with '--enable-preview'");
    } else if (major >= 56 && minor != 0) {
      return fail("has the unsupported class file version {}.{}", major, minor);
    }
    result_.isUnsupportedVersion = false;
    return true;
  }

  bool parsePool() {
    int count = in_.u2();
    result_.pool = arena_.make<ConstantPool>();
    pool().entries = arena_.array<Low<const uint8_t>>(count);
    pool().results = arena_.array<Low<void>>(count).data();
    for (int index = 1; index < count; index++) {
      pool().entries[index] = in_.position();
      switch (uint8_t tag = in_.u1(); PoolTag{tag}) {
        case PoolTag::Utf8: in_.skip(in_.u2()); break;
        case PoolTag::Class:
        case PoolTag::String:
        case PoolTag::MethodType: in_.skip(2); break;
        case PoolTag::MethodHandle: in_.skip(3); break;
        case PoolTag::Integer:
        case PoolTag::Float:
        case PoolTag::FieldRef:
        case PoolTag::MethodRef:
        case PoolTag::InterfaceMethodRef:
        case PoolTag::NameAndType:
        case PoolTag::Dynamic:
        case PoolTag::InvokeDynamic: in_.skip(4); break;
        case PoolTag::Long:
        case PoolTag::Double:
          in_.skip(8);
          if (++index == count) return fail("Invalid constant pool entry {}", index - 1);
          break;
        default: return fail("Unknown constant tag {}", tag);
      }
    }
    return !in_.truncated();
  }

  bool checkPool() {
    for (int index = 1; index < pool().size(); index++) {
      if (!checkEntry(index)) return false;
    }
    return true;
  }

  bool checkEntry(int index) {
    switch (PoolTag tag = pool().tag(index)) {
      case PoolTag::Class:
        return expect(pool().first(index), PoolTag::Utf8) &&
               checkText(isValidClassName, "class name", pool().text(index));
      case PoolTag::String: return expect(pool().first(index), PoolTag::Utf8);
      case PoolTag::MethodType:
        return expect(pool().first(index), PoolTag::Utf8) &&
               checkText(isValidMethodDescriptor, "method signature", pool().text(index));
      case PoolTag::FieldRef:
      case PoolTag::MethodRef:
      case PoolTag::InterfaceMethodRef:
        return expect(pool().classIndex(index), PoolTag::Class) && checkNameAndType(index, tag == PoolTag::FieldRef);
      case PoolTag::Dynamic:
      case PoolTag::InvokeDynamic:
        bootstrapMethodsNeeded_ = std::max(bootstrapMethodsNeeded_, pool().first(index) + 1);
        return checkNameAndType(index, tag == PoolTag::Dynamic);
      case PoolTag::MethodHandle: return checkMethodHandle(index);
      default: return true;
    }
  }

  bool checkNameAndType(int member, bool isField) {
    int index = pool().second(member);
    return expect(index, PoolTag::NameAndType) && expect(pool().first(index), PoolTag::Utf8) &&
           expect(pool().second(index), PoolTag::Utf8) &&
           (options_.isBoot || checkMember(pool().memberName(member), pool().memberDescriptor(member), isField));
  }

  bool checkMember(std::string_view name, std::string_view descriptor, bool isField) {
    return isField ? checkText(isValidFieldName, "field name", name) &&
                         checkText(isValidFieldDescriptor, "field signature", descriptor)
                   : checkText(isValidMethodName, "method name", name) &&
                         checkText(isValidMethodDescriptor, "method signature", descriptor);
  }

  bool checkMethodHandle(int index) {
    HandleKind kind = pool().handleKind(index);
    int member = pool().handleMember(index);
    if (kind < HandleKind::GetField || kind > HandleKind::InvokeInterface) {
      return fail("Bad method handle kind at constant pool index {}", index);
    }
    if (kind <= HandleKind::PutStatic) return expect(member, PoolTag::FieldRef);
    bool mayBeInInterface = kind == HandleKind::InvokeStatic || kind == HandleKind::InvokeSpecial;
    bool inInterface =
        kind == HandleKind::InvokeInterface || (mayBeInInterface && pool().tag(member) == PoolTag::InterfaceMethodRef);
    return expect(member, inInterface ? PoolTag::InterfaceMethodRef : PoolTag::MethodRef);
  }

  bool expectPlainClass(int index) {
    return expect(index, PoolTag::Class) &&
           (pool().text(index)[0] != '[' || fail("Bad class name \"{}\"", pool().text(index)));
  }

  bool parseSupertypes() {
    result_.flags = in_.u2();
    if ((result_.flags & access::kInterface) != 0) result_.flags |= access::kAbstract;
    result_.thisIndex = in_.u2();
    result_.superIndex = in_.u2();
    if (!expectPlainClass(result_.thisIndex)) return false;
    name_ = pool().text(result_.thisIndex);
    if (name_ != "java/lang/Object" && !expectPlainClass(result_.superIndex)) return false;
    result_.interfaceIndices.resize(in_.u2());
    for (uint16_t& index : result_.interfaceIndices) index = in_.u2();
    return std::ranges::all_of(result_.interfaceIndices, [&](int index) { return expectPlainClass(index); });
  }

  bool parseAttributes(ByteReader& in, Attributes& attributes) {
    attributes.table = in.position();
    for (int count = in.u2(); count > 0; count--) {
      if (!expect(in.u2(), PoolTag::Utf8)) return false;
      in.skip(in.u4());
    }
    return !in.truncated() || fail("Attribute runs past its end");
  }

  template <typename Member>
  bool parseMember(Member& member) {
    member.flags = in_.u2();
    int name = in_.u2();
    int descriptor = in_.u2();
    if (!expect(name, PoolTag::Utf8) || !expect(descriptor, PoolTag::Utf8)) return false;
    member.name = pool().utf8(name);
    member.descriptor = pool().utf8(descriptor);
    return checkMember(member.name, member.descriptor, std::is_same_v<Member, Field>) &&
           parseAttributes(in_, member.attributes);
  }

  template <typename Visit>
  void forEachVmAnnotation(Attributes attributes, Visit visit) {
    if (!options_.isPrivileged) return;
    ByteReader in(attributes.find(pool(), "RuntimeVisibleAnnotations"));
    for (int count = in.u2(); count > 0 && !in.atEnd(); count--) {
      if (int type = in.u2(); pool().tag(type) == PoolTag::Utf8) visit(pool().utf8(type));
      skipAnnotationValues(in, in.u2(), true, 0);
    }
  }

  bool parseFields() {
    auto isInjectedHere = [&](const InjectedField& field) { return options_.isBoot && field.className == name_; };
    size_t count = in_.u2();
    result_.fields = arena_.array<Field>(count + std::ranges::count_if(kInjectedFields, isInjectedHere));
    for (Field& field : result_.fields.first(count)) {
      if (!parseMember(field)) return false;
      field.type = basicTypeOf(field.descriptor[0]);
      if (field.isStatic() && !checkConstantValue(field)) return false;
      forEachVmAnnotation(field.attributes, [&](std::string_view type) {
        if (type == "Ljdk/internal/vm/annotation/Stable;") field.isStable = true;
      });
    }
    for (const InjectedField& injected : kInjectedFields) {
      if (!isInjectedHere(injected)) continue;
      Field& field = result_.fields[count++];
      field.name = injected.name;
      field.descriptor = injected.descriptor;
      field.type = basicTypeOf(field.descriptor[0]);
      field.flags = access::kPrivate | access::kSynthetic;
      field.isInjected = true;
    }
    return true;
  }

  bool checkConstantValue(const Field& field) {
    Bytes value = field.attributes.find(pool(), "ConstantValue");
    if (value.data() == nullptr) return true;
    constexpr PoolTag kTags[] = {PoolTag::Integer, PoolTag::Float, PoolTag::Long, PoolTag::Double, PoolTag::String};
    PoolTag tag = kTags[static_cast<int>(stackType(field.type)) - static_cast<int>(BasicType::Int)];
    bool fits = value.size() == 2 && pool().tag(readU2(value.data())) == tag &&
                (tag != PoolTag::String || field.descriptor == "Ljava/lang/String;");
    return fits || fail("Inconsistent constant value type");
  }

  bool parseMethods() {
    result_.methods = arena_.array<Method>(in_.u2());
    result_.methodIndex = arena_.array<uint16_t>(std::bit_ceil(2 * result_.methods.size()));
    for (Method& method : result_.methods) {
      if (!parseMethod(method) || !addToIndex(method)) return false;
    }
    return true;
  }

  bool parseMethod(Method& method) {
    if (!parseMember(method)) return false;
    if (method.isClassInitializer()) {
      if (!method.isStatic() && result_.majorVersion >= 51) return fail("Method <clinit> is not static");
      method.flags = access::kStatic;
    }
    MethodDescriptor descriptor(method.descriptor);
    int slots = descriptor.parameterSlots() + (method.isStatic() ? 0 : 1);
    if (slots > kMaxArgumentSlots) return fail("Too many arguments in method signature");
    method.argumentSlots = method.maxLocals = slots;
    method.returnType = descriptor.returnType();
    method.signatureHash = signatureHashOf(method.name, method.descriptor);
    method.tableIndex = Method::kNoTableIndex;
    method.hasMonitors = method.isSynchronized();
    method.kind = method.isAbstract() ? MethodKind::Abstract
                  : method.isNative() ? MethodKind::Native
                                      : MethodKind::Bytecode;
    forEachVmAnnotation(method.attributes, [&](std::string_view type) {
      for (auto [name, trait] : kTraitAnnotations) method.traits |= type == name ? static_cast<uint16_t>(trait) : 0;
    });
    if (method.isNative() && (method.flags & access::kVarargs) != 0 && options_.isBoot &&
        (name_ == "java/lang/invoke/MethodHandle" || name_ == "java/lang/invoke/VarHandle")) {
      method.traits |= static_cast<uint16_t>(Trait::SignaturePolymorphic);
    }

    Bytes code = method.attributes.find(pool(), "Code");
    if (method.kind != MethodKind::Bytecode) {
      return code.data() == nullptr || fail("Code attribute in native or abstract methods");
    }
    return code.data() != nullptr ? parseCode(method, code)
                                  : fail("Absent Code attribute in method that is not native or abstract");
  }

  bool parseCode(Method& method, Bytes attribute) {
    ByteReader in(attribute);
    method.maxStack = in.u2();
    method.maxLocals = in.u2();
    uint32_t length = in.u4();
    if (length == 0 || length > UINT16_MAX) return fail("Invalid method Code length {}", length);
    if (method.maxLocals < method.argumentSlots) return fail("Arguments can't fit into locals");
    method.codeLength = length;
    method.codeStart = in.bytes(length).data();
    method.handlerCount = in.u2();
    in.skip(size_t{8} * method.handlerCount);
    Attributes attributes;
    if (!parseAttributes(in, attributes)) return false;
    for (int i = 0; i < method.handlerCount; i++) {
      ExceptionHandler handler = method.handler(i);
      if (handler.start >= handler.end || handler.end > length || handler.target >= length) {
        return fail("Illegal exception table range");
      }
      if (handler.classIndex != 0 && !expect(handler.classIndex, PoolTag::Class)) return false;
    }
    return in.atEnd() || fail("Code segment has wrong length");
  }

  bool addToIndex(Method& method) {
    for (uint32_t probe = method.signatureHash;; probe++) {
      uint16_t& entry = result_.methodIndex[probe & (result_.methodIndex.size() - 1)];
      if (entry == 0) {
        entry = &method - result_.methods.data() + 1;
        return true;
      }
      const Method& other = result_.methods[entry - 1];
      if (other.signatureHash == method.signatureHash && other.name == method.name &&
          other.descriptor == method.descriptor) {
        return fail("Duplicate method name \"{}\" with signature \"{}\"", method.name, method.descriptor);
      }
    }
  }

  bool checkBootstrapMethods() {
    if (bootstrapMethodsNeeded_ == 0) return true;
    ByteReader in(result_.attributes.find(pool(), "BootstrapMethods"));
    int count = in.u2();
    if (count < bootstrapMethodsNeeded_) return fail("Missing bootstrap method {}", bootstrapMethodsNeeded_ - 1);
    for (; count > 0; count--) {
      if (!expect(in.u2(), PoolTag::MethodHandle)) return false;
      for (int arguments = in.u2(); arguments > 0; arguments--) {
        if (int index = in.u2(); !isLoadable(pool().tag(index))) return fail("Bad bootstrap argument index {}", index);
      }
    }
    return true;
  }

  static bool isLoadable(PoolTag tag) {
    return (tag >= PoolTag::Integer && tag <= PoolTag::String) ||
           (tag >= PoolTag::MethodHandle && tag <= PoolTag::Dynamic);
  }

  ByteReader in_;
  Arena& arena_;
  ParseOptions options_;
  ParsedClass result_;
  std::string_view name_;
  int bootstrapMethodsNeeded_ = 0;
};

}  // namespace

ParsedClass parseClassFile(Bytes bytes, Arena& arena, ParseOptions options) {
  return Parser(bytes, arena, options).parse();
}

}  // namespace moka
