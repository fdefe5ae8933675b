// jdk.jfr.internal.JVM, as far as the JDK needs it to read recordings. Programs cannot make recordings through that
// class: its isAvailable() has no binding, and from that the JDK concludes that they cannot. The VM's own recorder is
// in runtime/service/recorder.
#include <map>

#include "runtime/library/bindings.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

// Gives each name a number of its own. The JDK tells its built-in types apart by them.
int64_t idOfType(const std::string& name) {
  constexpr int64_t kFirstId = 2;  // 0 and 1 mark the records that are not events.
  static Mutex mutex{LockRank::Leaf};
  static std::map<std::string, int64_t> ids;
  std::lock_guard lock(mutex);
  return ids.try_emplace(name, kFirstId + std::ssize(ids)).first->second;
}

int64_t idOfName(Thread& /*self*/, Handle name) { return idOfType(textOf(name)); }
int64_t idOfClass(Thread& /*self*/, Handle mirror) { return mirror ? idOfType(classOf(mirror)->externalName()) : 0; }

// The jfr tool has further commands in a build that is not.
bool isProduct(Thread& /*self*/) { return true; }

// The methods are static in some releases. In the others this skips the receiver, which is the first argument.
template <auto Function>
uint64_t invokeWithoutReceiver(Thread& self, Method& method, Slot* arguments) {
  return typed_call::invokeOnSlots<Function>(self, method.isStatic() ? arguments : arguments - 1, Function,
                                             typed_call::indicesOf(Function));
}

}  // namespace

void bindFlightRecorder() {
  constexpr std::string_view kClass = "jdk/jfr/internal/JVM";
  bindNativeInvoker(kClass, "getTypeId", "(Ljava/lang/String;)J", invokeWithoutReceiver<idOfName>);
  bindNativeInvoker(kClass, "getTypeId", "(Ljava/lang/Class;)J", invokeWithoutReceiver<idOfClass>);
  bindNative<isProduct>(kClass, "isProduct");
  // The class's initialiser calls these, to set up the log and the buffers of a recording.
  for (std::string_view name :
       {"registerNatives", "subscribeLogLevel", "setDumpPath", "setFileNotification", "setGlobalBufferCount",
        "setGlobalBufferSize", "setMemorySize", "setSampleThreads", "setStackDepth", "setThreadBufferSize"}) {
    bindNative<doNothing>(kClass, name);
  }
}

}  // namespace moka::library
