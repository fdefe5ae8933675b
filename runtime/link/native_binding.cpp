#include "runtime/link/native_binding.h"

#include <unordered_map>

#include "runtime/link/loader.h"

namespace moka {
namespace {

struct Binding {
  std::string name;
  std::string descriptor;
  NativeInvoker invoker;
};

std::unordered_map<std::string, std::vector<Binding>> bindings;

}  // namespace

void bindNativeInvoker(std::string_view className, std::string_view name, std::string_view descriptor,
                       NativeInvoker invoker) {
  bindings[std::string(className)].push_back({std::string(name), std::string(descriptor), invoker});
}

void attachNatives(ClassVersion& version) {
  Class* klass = version.holder;
  for (Method& method : version.methods) {
    if (method.isNative()) method.nativeInvoker = jniInvoker;
  }
  auto found = klass->loader->isBoot() ? bindings.find(std::string(klass->name)) : bindings.end();
  if (found == bindings.end()) return;
  for (const Binding& binding : found->second) {
    for (Method& method : version.methods) {
      if (method.name != binding.name) continue;
      if (binding.descriptor.empty() ? !method.isNative() : method.descriptor != binding.descriptor) continue;
      method.kind = MethodKind::Native;
      method.nativeInvoker = binding.invoker;
    }
  }
}

}  // namespace moka
