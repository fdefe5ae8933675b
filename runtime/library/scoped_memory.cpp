// Closes the scope of a shared arena, whose memory other threads may be using.
#include <thread>
#include <unordered_set>

#include "runtime/code/frame.h"
#include "runtime/library/bindings.h"
#include "runtime/library/support.h"
#include "runtime/object/local_types.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka::library {
namespace {

constexpr std::chrono::microseconds kTimeBetweenStops{100};

// The JDK passes the scope to each method that is marked Scoped, and keeps it live there until the access has ended.
bool isAccessing(Thread& thread, Object* scope) {
  for (JavaFrames frames(thread); !frames.atEnd(); frames.next()) {
    if (!frames.method()->has(Trait::Scoped) || !frames.hasBegun()) continue;
    std::vector<BasicType> types = argumentTypesOf(*frames.method());
    for (int slot = 0; slot < std::ssize(types); slot++) {
      if (types[slot] == BasicType::Reference && frames.referenceLocal(slot) == scope) return true;
    }
  }
  return false;
}

// Waits until it is safe to free the scope's memory. The JDK has already marked the scope, so no new access to it
// succeeds. It remains to see each other thread outside such an access once, and to deoptimise its top frame, since
// compiled code may have moved the test of the scope out of a loop.
bool closeScope(Thread& self, Handle /*receiver*/, Handle scope) {
  std::unordered_set<Thread*> seenOutside = {&self};
  for (;;) {
    {
      StopTheWorld world(self);
      bool anyInside = false;
      for (Thread* thread : threads::all(world)) {
        if (seenOutside.contains(thread)) continue;
        Frame top = Frame::top(*thread);
        if (top.kind() == Frame::Kind::Compiled && top.site().resume != Resume::Never) top.deoptimizeOnReturn();
        if (isAccessing(*thread, scope.get())) {
          anyInside = true;
        } else {
          seenOutside.insert(thread);
        }
      }
      if (!anyInside) return true;
    }
    SafeScope safe(self);
    std::this_thread::sleep_for(kTimeBetweenStops);
  }
}

}  // namespace

void bindScopedMemory() {
  constexpr std::string_view kClass = "jdk/internal/misc/ScopedMemoryAccess";
  bindNative<doNothing>(kClass, "registerNatives");
  bindNative<closeScope>(kClass, "closeScope0");
}

}  // namespace moka::library
