// The VM's threads outlive exit(), so its static objects are never destroyed. The linker sends their registration here.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*module*/) { return 0; }
