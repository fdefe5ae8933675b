// A thread that the VM does not know. It must touch no object, and it is given no signal but a profiler's.
#pragma once

#include <pthread.h>

#include <csignal>

namespace moka {

// Nobody joins it. If the system has no thread to give, nothing happens.
inline void startQuietThread(void* (*body)(void*), size_t stackBytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stackBytes);
  sigset_t allSignals;
  sigfillset(&allSignals);
  sigdelset(&allSignals, SIGPROF);  // Or the kernel would charge this thread's time to another.
  pthread_attr_setsigmask_np(&attributes, &allSignals);
  pthread_t id;
  pthread_create(&id, &attributes, body, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace moka
