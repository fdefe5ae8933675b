// Reads the parts of a class file in their order: the version, the constant pool, the supertypes, the fields, the
// methods and the attributes. FormatChecker has the rules for names, modifiers and attributes.
#include "runtime/classfile/parser.h"

#include <algorithm>
#include <bit>

#include "runtime/bytecode/descriptor.h"
#include "runtime/classfile/format_checker.h"
#include "runtime/object/annotations.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

constexpr int kMaxArgumentSlots = 255;
constexpr size_t kLeastConstantBytes = 3, kLeastMemberBytes = 8;
constexpr int kModuleTag = 19, kPackageTag = 20;
constexpr uint16_t kPreviewMinorVersion = 0xFFFF;

constexpr std::pair<std::string_view, Trait> kTraitAnnotations[] = {
    {"Ljdk/internal/reflect/CallerSensitive;", Trait::CallerSensitive},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", Trait::CompiledLambdaForm},
    {"Ljdk/internal/vm/annotation/Hidden;", Trait::Hidden},
    {"Ljdk/internal/vm/annotation/ForceInline;", Trait::ForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", Trait::DontInline},
    {"Ljdk/internal/vm/annotation/IntrinsicCandidate;", Trait::IntrinsicCandidate},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", Trait::ReservedStackAccess},
    {"Ljdk/internal/vm/annotation/ChangesCurrentThread;", Trait::ChangesCurrentThread},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", Trait::Scoped},
};

// The first class-file version that allows this kind of constant.
int firstVersionOf(PoolTag tag) {
  return tag == PoolTag::Dynamic ? 55 : tag >= PoolTag::MethodHandle ? 51 : kMinClassFileVersion;
}

// Returns an item whose key another item has too, or null if all keys differ.
template <typename T, typename Key>
const T* findDuplicate(std::span<T> items, Key key) {
  if (items.size() < 2) return nullptr;
  std::vector<const T*> sorted;
  sorted.reserve(items.size());
  for (const T& item : items) sorted.push_back(&item);
  auto keyOf = [&](const T* item) { return key(*item); };
  std::ranges::sort(sorted, {}, keyOf);
  auto found = std::ranges::adjacent_find(sorted, {}, keyOf);
  return found != sorted.end() ? *found : nullptr;
}

// Each step returns true on success. On failure it records the error and returns false, which ends the parse.
class Parser : FormatChecker {
 public:
  Parser(Bytes bytes, Arena& arena, ParseOptions options) : FormatChecker(options), in_(bytes), arena_(arena) {}

  Result<ParsedClass, ClassFileError> parse() && {
    if (parseVersion() && parsePool() && parseClassFlags() && checkPool() && parseSupertypes() && parseFields() &&
        parseMethods() && readAttributes(in_, result_.attributes, kInClass) && checkClassAttributes() && !in_.atEnd()) {
      refuse("Extra bytes at the end of class file {}", name_);
    }
    // Reads past the end give zeroes, so any other error of a truncated file may be only a consequence.
    if (in_.truncated()) refuse("Truncated class file");
    if (error_) return std::move(*error_);
    return std::move(result_);
  }

 private:
  bool parseVersion() {
    uint32_t magic = in_.u4();
    uint16_t minor = result_.minorVersion = in_.u2();
    uint16_t major = result_.majorVersion = in_.u2();
    if (magic != 0xCAFEBABE) return fail("Incompatible magic value {}", magic);
    return checkVersion(major, minor);
  }

  bool checkVersion(uint16_t major, uint16_t minor) {
    auto unsupported = [&](std::string message) { return setError(ClassFileError::Kind::Version, std::move(message)); };
    auto compiledWith = [&](std::string_view what) {
      return unsupported(fmt::format("{} (class file version {}.{}) was compiled with {}", name_, major, minor, what));
    };
    if (major > jdk.newestClassFileVersion()) {
      return unsupported(fmt::format(
          "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), this version "
          "of the Java Runtime only recognizes class file versions up to {}.0",
          name_, major, minor, jdk.newestClassFileVersion()));
    }
    if (major < kMinClassFileVersion) return compiledWith("an invalid major version");
    // From Java 12 on, the minor version is either zero or marks the use of preview features.
    if (major >= 56 && minor != 0) {
      if (minor != kPreviewMinorVersion) return compiledWith("an invalid non-zero minor version");
      if (major != jdk.newestClassFileVersion()) {
        return compiledWith(
            fmt::format("preview features that are unsupported. This version of the Java Runtime only "
                        "recognizes preview features for class file version {}.{}",
                        jdk.newestClassFileVersion(), kPreviewMinorVersion));
      }
      if (!options_.allowsPreview) {
        return unsupported(fmt::format(
            "Preview features are not enabled for {} (class file version {}.{}). Try running with '--enable-preview'",
            name_, major, minor));
      }
    }
    return true;
  }

  // Reads the number of items in a table. If the rest of the file is too short for that many, marks the file as
  // truncated and returns zero. So a small file cannot make us allocate a large table.
  size_t readCount(size_t leastBytesOfItem) {
    size_t count = in_.u2();
    if (count <= 1 + in_.remaining() / leastBytesOfItem) return count;
    in_.skip(SIZE_MAX);
    return 0;
  }

  // Finds where each constant starts. checkPool() checks their contents later, since an entry may refer to a later one.
  bool parsePool() {
    auto count = static_cast<int>(readCount(kLeastConstantBytes));
    result_.pool = arena_.make<ConstantPool>();
    pool().majorVersion = result_.majorVersion;
    pool().entries = arena_.array<Low<const uint8_t>>(count);
    pool().results = arena_.array<Low<void>>(count).data();
    if (!isTrusted()) validTexts_.resize(count);
    const uint8_t* start = in_.position();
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
        default:
          if (tag != kModuleTag && tag != kPackageTag) return fail("Unknown constant tag {}", tag);
          in_.skip(2);  // Skipped for now, so that module-info is refused for its ACC_MODULE flag and not for this tag.
      }
    }
    pool().bytes = Bytes(start, in_.position());
    return !in_.truncated();
  }

  bool parseClassFlags() {
    result_.flags = in_.u2() & (version() >= 53 ? UINT16_MAX : ~access::kModule);
    if ((result_.flags & access::kModule) != 0) {
      return setError(ClassFileError::Kind::IsModule,
                      fmt::format("{} is not a class because access_flag ACC_MODULE is set", name_));
    }
    if (!checkClassFlags(result_.flags)) return false;
    if (isInterface()) result_.flags |= access::kAbstract;
    return true;
  }

  bool checkPool() {
    for (int index = 1; index < pool().size() && !isTrusted(); index++) {
      if (!checkEntry(index)) return false;
    }
    return true;
  }

  bool checkEntry(int index) {
    PoolTag tag = pool().tag(index);
    if (tag > PoolTag::InvokeDynamic) return fail("Unknown constant tag {}", static_cast<int>(tag));
    if (version() < firstVersionOf(tag)) {
      return fail("Class file version does not support constant tag {}", static_cast<int>(tag));
    }
    switch (tag) {
      case PoolTag::Utf8:
        return isValidModifiedUtf8(pool().utf8(index), version() < 48) || fail("Illegal UTF8 string in constant pool");
      case PoolTag::Class:
        return expect(pool().first(index), PoolTag::Utf8) &&
               (isValid(pool().first(index), Text::ClassName) || fail("Illegal class name \"{}\"", pool().text(index)));
      case PoolTag::String: return expect(pool().first(index), PoolTag::Utf8);
      case PoolTag::MethodType:
        return expect(pool().first(index), PoolTag::Utf8) &&
               (isValid(pool().first(index), Text::MethodDescriptor) ||
                fail("Illegal method signature \"{}\"", pool().text(index)));
      case PoolTag::NameAndType:
        return expect(pool().first(index), PoolTag::Utf8) && expect(pool().second(index), PoolTag::Utf8);
      case PoolTag::FieldRef:
      case PoolTag::MethodRef:
      case PoolTag::InterfaceMethodRef: return checkReference(index);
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
    return expect(index, PoolTag::NameAndType) && checkMember(pool().first(index), pool().second(index), isField);
  }

  bool checkReference(int index) {
    PoolTag tag = pool().tag(index);
    return expect(pool().classIndex(index), PoolTag::Class) && checkNameAndType(index, tag == PoolTag::FieldRef) &&
           (tag != PoolTag::MethodRef || pool().memberName(index) != "<clinit>" ||
            fail("Bad method name at constant pool index {}", index));
  }

  bool checkMethodHandle(int index) {
    HandleKind kind = pool().handleKind(index);
    int member = pool().handleMember(index);
    if (kind < HandleKind::GetField || kind > HandleKind::InvokeInterface) {
      return fail("Bad method handle kind at constant pool index {}", index);
    }
    if (kind <= HandleKind::PutStatic) return expect(member, PoolTag::FieldRef);
    bool mayBeInInterface = version() >= 52 && (kind == HandleKind::InvokeStatic || kind == HandleKind::InvokeSpecial);
    bool inInterface =
        kind == HandleKind::InvokeInterface || (mayBeInInterface && pool().tag(member) == PoolTag::InterfaceMethodRef);
    if (!expect(member, inInterface ? PoolTag::InterfaceMethodRef : PoolTag::MethodRef) || !checkReference(member))
      return false;
    bool constructs = kind == HandleKind::NewInvokeSpecial;
    return (pool().memberName(member) == "<init>") == constructs ||
           fail("Bad {} name at constant pool index {}", constructs ? "constructor" : "method", member);
  }

  // Checks that the entry names a class or an interface, and not an array.
  bool expectPlainClass(int index) {
    return expect(index, PoolTag::Class) &&
           (pool().text(index)[0] != '[' || fail("Bad class name \"{}\"", pool().text(index)));
  }

  bool parseSupertypes() {
    pool().thisIndex = in_.u2();
    result_.superIndex = in_.u2();
    if (!expectPlainClass(pool().thisIndex)) return false;
    name_ = pool().text(pool().thisIndex);
    if ((name_ != "java/lang/Object" || result_.superIndex != 0) && !expectPlainClass(result_.superIndex)) return false;
    if (isInterface() && (result_.superIndex == 0 || pool().text(result_.superIndex) != "java/lang/Object")) {
      return fail("Interfaces must have java.lang.Object as superclass");
    }
    result_.interfaceIndices.resize(in_.u2());
    for (uint16_t& index : result_.interfaceIndices) index = in_.u2();
    if (!std::ranges::all_of(result_.interfaceIndices, [&](int index) { return expectPlainClass(index); }))
      return false;
    auto nameAt = [&](int index) { return pool().text(index); };
    const uint16_t* duplicate =
        options_.isVerified ? findDuplicate(std::span(result_.interfaceIndices), nameAt) : nullptr;
    return duplicate == nullptr || fail("Duplicate interface name \"{}\"", nameAt(*duplicate));
  }

  // Reads what a field and a method have in common: the flags, the name, the descriptor and the attributes.
  template <typename Member>
  bool parseMember(Member& member) {
    constexpr bool kIsField = std::is_same_v<Member, Field>;
    member.flags = in_.u2();
    int name = in_.u2();
    int descriptor = in_.u2();
    if (!checkMember(name, descriptor, kIsField)) return false;
    member.name = pool().utf8(name);
    member.descriptor = pool().utf8(descriptor);
    return readAttributes(in_, member.attributes, kIsField ? kInField : kInMethod);
  }

  // Calls visit(type) for each annotation, but only in a class that may use the JDK's internal annotations.
  template <typename Visit>
  void forEachVmAnnotation(Attributes attributes, Visit visit) {
    if (!options_.isPrivileged) return;
    forEachAnnotation(pool(), attributes, [&](std::string_view type, ByteReader /*values*/) { visit(type); });
  }

  // Reads the declared fields, and then appends those that the VM injects into this class.
  bool parseFields() {
    auto isInjectedHere = [&](const InjectedField& field) {
      return options_.isBoot && field.className == name_ && field.releases.includeThisOne();
    };
    size_t count = readCount(kLeastMemberBytes);
    result_.fields = arena_.array<Field>(count + std::ranges::count_if(kInjectedFields, isInjectedHere));
    for (Field& field : result_.fields.first(count)) {
      if (!parseMember(field) || !checkFieldFlags(field.flags)) return false;
      field.type = basicTypeOf(field.descriptor[0]);
      if (field.isStatic() && !checkConstantValue(field)) return false;
      forEachVmAnnotation(field.attributes, [&](std::string_view type) {
        if (type == "Ljdk/internal/vm/annotation/Stable;") field.isStable = true;
      });
    }
    auto identity = [](const Field& field) { return std::pair(field.name, field.descriptor); };
    if (const Field* duplicate = options_.isVerified ? findDuplicate(result_.fields.first(count), identity) : nullptr) {
      return fail("Duplicate field name \"{}\" with signature \"{}\"", duplicate->name, duplicate->descriptor);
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
    result_.methods = arena_.array<Method>(readCount(kLeastMemberBytes));
    result_.methodIndex = arena_.array<uint16_t>(std::bit_ceil(2 * result_.methods.size()));
    for (Method& method : result_.methods) {
      if (!parseMethod(method) || !addToIndex(method)) return false;
    }
    return true;
  }

  bool parseMethod(Method& method) {
    if (!parseMember(method)) return false;
    if (method.isClassInitializer()) {
      if (!method.isStatic() && version() >= 51) return fail("Method <clinit> is not static");
      method.flags = access::kStatic;
    } else if (!checkMethodFlags(method)) {
      return false;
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
    if (!readAttributes(in, attributes, kInCode, &method)) return false;
    for (int i = 0; i < method.handlerCount; i++) {
      ExceptionHandler handler = method.handler(i);
      if (handler.start >= handler.end || handler.end > length || handler.target >= length) {
        return fail("Illegal exception table range");
      }
      if (handler.classIndex != 0 && !expect(handler.classIndex, PoolTag::Class)) return false;
    }
    return in.atEnd() || fail("Code segment has wrong length");
  }

  // Enters the method in the class's hash table of methods, and fails if its signature is there already.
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

  bool checkClassAttributes() {
    if (isTrusted()) return true;
    auto has = [&](std::string_view name) { return result_.attributes.find(pool(), name).data() != nullptr; };
    if (has("NestHost") && has("NestMembers")) return fail("Conflicting NestHost and NestMembers attributes");
    if ((result_.flags & access::kFinal) != 0 && has("PermittedSubclasses")) {
      return fail("PermittedSubclasses attribute in final class");
    }
    if (has("BootstrapMethods")) return checkBootstrapMethods();
    return bootstrapMethodsNeeded_ == 0 || fail("Missing BootstrapMethods attribute");
  }

  bool checkBootstrapMethods() {
    ByteReader in(result_.attributes.find(pool(), "BootstrapMethods"));
    int count = in.u2();
    if (count < bootstrapMethodsNeeded_) return fail("Missing bootstrap method {}", bootstrapMethodsNeeded_ - 1);
    for (; count > 0; count--) {
      if (!expect(in.u2(), PoolTag::MethodHandle)) return false;
      for (int arguments = in.u2(); arguments > 0; arguments--) {
        if (int index = in.u2(); !isLoadable(pool().tag(index))) return fail("Bad bootstrap argument index {}", index);
      }
    }
    return (in.atEnd() && !in.truncated()) || fail("Bad length on BootstrapMethods");
  }

  // Whether a constant of this kind can be pushed on the stack (JVMS 4.4), and so be a bootstrap argument.
  static bool isLoadable(PoolTag tag) {
    return (tag >= PoolTag::Integer && tag <= PoolTag::String) ||
           (tag >= PoolTag::MethodHandle && tag <= PoolTag::Dynamic);
  }

  ByteReader in_;
  Arena& arena_;
  int bootstrapMethodsNeeded_ = 0;
};

}  // namespace

Result<ParsedClass, ClassFileError> parseClassFile(Bytes bytes, Arena& arena, ParseOptions options) {
  return Parser(bytes, arena, options).parse();
}

}  // namespace moka
