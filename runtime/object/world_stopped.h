// Proof that the world is stopped: no other thread is Running, and no thread starts or ends.
#pragma once

namespace moka {

// A function that needs a stopped world takes one of these, so that calling it at any other time does not compile. The
// only way to get one is to make a StopTheWorld (runtime/thread/safepoint.h), and it cannot be copied to outlive that.
class WorldStopped {
 public:
  WorldStopped(const WorldStopped&) = delete;
  WorldStopped& operator=(const WorldStopped&) = delete;

 private:
  friend class StopTheWorld;
  WorldStopped() = default;
  ~WorldStopped() = default;
};

}  // namespace moka
