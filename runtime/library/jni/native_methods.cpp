// Finds the C function of a native method, and calls it.
#include <alloca.h>
#include <dlfcn.h>

#include "runtime/classfile/descriptor.h"
#include "runtime/library/jni/jni_support.h"

namespace moka::jni {
namespace {

void* libjava;

std::string mangle(std::string_view text) {
  std::string mangled;
  for (char16_t c : decodeUtf8(text)) {
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')) {
      mangled += static_cast<char>(c);
      continue;
    }
    switch (c) {
      case '/': mangled += '_'; break;
      case '_': mangled += "_1"; break;
      case ';': mangled += "_2"; break;
      case '[': mangled += "_3"; break;
      default: mangled += fmt::format("_0{:04x}", static_cast<int>(c));
    }
  }
  return mangled;
}

// Among the libraries that Java code has loaded for this class loader.
Result<void*> findLoadedSymbol(Thread& self, Loader& loader, const std::string& symbol) {
  Handle name = MOKA_TRY(newString(self, symbol));
  Value address = MOKA_TRY(callStatic(self, classes.ClassLoader, "findNative",
                                      "(Ljava/lang/ClassLoader;Ljava/lang/String;)J", {loader.object(), name}));
  return reinterpret_cast<void*>(address.asLong());
}

Result<void*> findFunction(Thread& self, Method& method) {
  Loader& loader = *method.holder->loader;
  std::string shortName = "Java_" + mangle(method.holder->name) + "_" + mangle(method.name);
  std::string longName = shortName + "__" + mangle(method.descriptor.substr(1, method.descriptor.find(')') - 1));
  if (loader.isBoot()) {
    SafeScope safe(self);  // dlsym waits for any thread that is loading a library.
    for (const std::string* symbol : {&shortName, &longName}) {
      if (void* function = dlsym(libjava, symbol->c_str())) return function;
    }
  }
  for (const std::string* symbol : {&shortName, &longName}) {
    if (void* function = MOKA_TRY(findLoadedSymbol(self, loader, *symbol))) return function;
  }
  return raise(self, Error::UnsatisfiedLink, "'{}'", method.externalName());
}

// Arguments as the System V ABI places them.
class CArguments {
 public:
  explicit CArguments(uint64_t* stack) : stack_(stack) {}

  void addInteger(uint64_t bits) { (integerCount_ < 6 ? integers_[integerCount_++] : stack_[stackCount_++]) = bits; }
  void addFloat(uint64_t bits) { (floatCount_ < 8 ? floats_[floatCount_++] : stack_[stackCount_++]) = bits; }
  void addPointer(const void* pointer) { addInteger(reinterpret_cast<uint64_t>(pointer)); }

  // A reference is passed as the address of its slot, which is a root of the native method's frame.
  void add(BasicType type, Slot* slot) {
    if (type == BasicType::Reference) {
      addPointer(slot->ref != nullptr ? slot : nullptr);
    } else if (isFloating(type)) {
      addFloat(slot->bits);
    } else {
      addInteger(type == BasicType::Long ? slot->l : slot->i);
    }
  }

  NativeResult call(void* function) const {
    return callNativeFunction(function, integers_, floats_, stack_, stackCount_);
  }

 private:
  uint64_t integers_[6] = {};
  uint64_t floats_[8] = {};
  uint64_t* stack_;
  int integerCount_ = 0;
  int floatCount_ = 0;
  size_t stackCount_ = 0;
};

// C leaves the bits above a narrow result undefined.
uint64_t javaResult(BasicType type, NativeResult result) {
  switch (type) {
    case BasicType::Boolean: return static_cast<uint8_t>(result.integer) != 0;
    case BasicType::Byte: return static_cast<int8_t>(result.integer);
    case BasicType::Char: return static_cast<uint16_t>(result.integer);
    case BasicType::Short: return static_cast<int16_t>(result.integer);
    case BasicType::Float:
    case BasicType::Double: return std::bit_cast<uint64_t>(result.floating);
    case BasicType::Reference: return typed_call::toBits(handleOf(reinterpret_cast<jobject>(result.integer)));
    default: return result.integer;
  }
}

}  // namespace

std::string loadLibjava(const std::string& path) {
  libjava = dlopen(path.c_str(), RTLD_NOW);
  return libjava != nullptr ? "" : dlerror();
}

uint64_t invokeNativeMethod(Thread& self, Method& method, Slot* arguments) {
  HandleScope scope(self);
  void* function = method.jniFunction.load(std::memory_order_acquire);
  if (function == nullptr) {
    Result<void*> found = findFunction(self, method);
    if (!found) return 0;
    function = found.value();
    method.jniFunction.store(function, std::memory_order_release);
  }

  CArguments c(static_cast<uint64_t*>(alloca(sizeof(uint64_t) * method.argumentSlots)));
  c.addPointer(envOf(self));
  if (method.isStatic()) {
    c.addPointer(self.handle(method.holder->mirror().get()).slot());
  } else {
    c.add(BasicType::Reference, arguments--);
  }
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    BasicType type = basicTypeOf(parameter[0]);
    c.add(type, arguments);
    arguments -= slotCount(type);
  }

  size_t outerFrames = self.jniLocalFrames.size();
  self.jniLocalFrames.push_back(self.handles.top);
  NativeResult result;
  {
    SafeScope safe(self);
    result = c.call(function);
  }
  self.jniLocalFrames.resize(outerFrames);
  return self.hasException() ? 0 : javaResult(method.returnType, result);
}

}  // namespace moka::jni
