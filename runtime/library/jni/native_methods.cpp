// Finds the C function of a native method, and calls it.
#include <dlfcn.h>

#include "runtime/base/x86/float_mode.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/link/metaspace.h"
#include "runtime/x86/jni_stubs.h"

namespace moka::jni {
namespace {

void* libjava;

// Escapes a name for use in a C symbol, as the JNI specification prescribes.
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

// Looks a symbol up in the libraries that Java code has loaded for the method's class loader. Returns null if none has
// it.
Result<void*> findLoadedSymbol(Thread& self, Method& method, const std::string& symbol) {
  Handle loader = method.holder->loader->object();
  Handle name = MOKA_TRY(newString(self, symbol));
  Value address;
  if (jdk.checksNativeAccess) {
    Handle javaName = MOKA_TRY(newString(self, method.name));
    address = MOKA_TRY(callStatic(self, classes.ClassLoader, "findNative",
                                  "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
                                  {loader, method.holder->mirror(), name, javaName}));
  } else {
    address = MOKA_TRY(callStatic(self, classes.ClassLoader, "findNative",
                                  "(Ljava/lang/ClassLoader;Ljava/lang/String;)J", {loader, name}));
  }
  return reinterpret_cast<void*>(address.asLong());
}

// Finds the function that the method would have under this name, or null.
Result<void*> findFunctionNamed(Thread& self, Method& method, std::string_view name) {
  Loader& loader = *method.holder->loader;
  std::string shortName = "Java_" + mangle(method.holder->name) + "_" + mangle(name);
  std::string longName = shortName + "__" + mangle(method.descriptor.substr(1, method.descriptor.find(')') - 1));
  if (loader.isBoot()) {
    SafeScope safe(self);  // dlsym blocks while another thread is loading a library.
    for (const std::string* symbol : {&shortName, &longName}) {
      if (void* function = dlsym(libjava, symbol->c_str())) return function;
    }
  }
  for (const std::string* symbol : {&shortName, &longName}) {
    if (void* function = MOKA_TRY(findLoadedSymbol(self, method, *symbol))) return function;
  }
  void* inAgent = nullptr;
  SafeScope safe(self);
  for (const std::string* symbol : {&shortName, &longName}) nativeSymbolWanted.announce(*symbol, inAgent);
  return inAgent;
}

std::vector<std::string> nativePrefixes() {
  std::vector<std::string> prefixes;
  nativePrefixesWanted.announce(prefixes);
  return prefixes;
}

Result<void*> findFunction(Thread& self, Method& method) {
  if (void* function = MOKA_TRY(findFunctionNamed(self, method, method.name))) return function;
  // A renamed method has the function of the wrapper that has taken its name.
  std::string_view name = method.name;
  std::vector<std::string> prefixes = nativePrefixes();
  for (auto prefix = prefixes.rbegin(); prefix != prefixes.rend(); ++prefix) {
    if (name.starts_with(*prefix)) name.remove_prefix(prefix->size());
  }
  Method* wrapper = method.holder->findMethod(name, method.descriptor);
  if (wrapper != nullptr && !wrapper->isNative()) {
    if (void* function = MOKA_TRY(findFunctionNamed(self, method, name))) return function;
  }
  return raise(self, Error::UnsatisfiedLink, "'{}'", method.externalName());
}

// Finds the method's C function, unless RegisterNatives has set one, and the stub that calls it.
Result<void> bind(Thread& self, Method& method) {
  if (method.jniFunction == nullptr) setNativeFunction(self, method, MOKA_TRY(findFunction(self, method)));
  if (!method.holder->loader->isBoot()) moveFencesToStops(self);
  MOKA_TRY(metaspace::checkRoomToRun(self));
  method.jniStub = jniStubFor(method);
  return {};
}

// Moving the fences takes milliseconds. For the JDK's own native methods it waits until their calls have lost as much.
void countFencedCall(Thread& self) {
  static std::atomic<int32_t> callsLeft = 1'000'000;
  int32_t left = callsLeft.load(std::memory_order_relaxed);
  if (left == 0) return;
  callsLeft.store(left - 1, std::memory_order_relaxed);
  if (left == 1) moveFencesToStops(self);
}

// A method that is called often gets entries that go straight to C. They wait until they need no fence.
void countCall(Thread& self, Method& method) {
  constexpr int32_t kCallsToCompile = 200;
  if (!stopsFenceAllThreads) return countFencedCall(self);
  if (method.invocationBudget <= -kCallsToCompile) return;
  if (--method.invocationBudget == -kCallsToCompile && metaspace::hasRoomToRun()) interpreter.compileJniEntries(method);
}

}  // namespace

void setNativeFunction(Thread& self, Method& method, void* function) {
  GroupPin pin(method.group());
  nativeMethodIsBeingBound.announce(self, method, function);
  method.jniFunction.store(function, std::memory_order_release);
}

Method* withNativePrefixes(Method& method) {
  Method* innermost = &method;
  for (const std::string& prefix : method.isNative() ? std::vector<std::string>() : nativePrefixes()) {
    Method* renamed = method.holder->findMethod(prefix + std::string(innermost->name), method.descriptor);
    if (renamed != nullptr) innermost = &renamed->current();
    if (innermost->isNative()) return innermost;
  }
  return &method;
}

Checked<> loadLibjava(const std::string& path) {
  libjava = dlopen(path.c_str(), RTLD_NOW);
  return libjava != nullptr ? Checked<>() : Problem{dlerror()};
}

uint64_t invokeNativeMethod(Thread& self, Method& method, Slot* arguments) {
  HandleScope scope(self);
  countCall(self, method);
  void* function;
  JniStub stub;
  while ((function = method.jniFunction) == nullptr || (stub = method.jniStub) == nullptr) [[unlikely]] {
      if (!bind(self, method)) return 0;
    }
  Object** first = method.isStatic() ? self.handle(method.holder->mirror().get()).slot() : &(arguments--)->ref;

  uint64_t result;
  {
    LocalFrameScope frame(self.jni, self.handles.top);
    SafeScope safe(self);
    result = stub(&self.jni, first, arguments, function);
    // Restore the floating-point mode. The ABI forbids a C function to leave it changed, but some do, if only by
    // loading a library that was built with -ffast-math.
    restoreFloatMode();
  }
  if (self.hasException()) return 0;
  bool isReference = method.returnType == BasicType::Reference;
  return isReference ? typed_call::toBits(handleOf(reinterpret_cast<jobject>(result))) : result;
}

}  // namespace moka::jni
