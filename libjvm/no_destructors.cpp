// Keeps the destructors of the VM's static objects from running. The VM's threads go on during exit(), and may still
// use those objects. The compiler registers each such destructor with __cxa_atexit, and the linker's --wrap option
// sends those calls to this function, which does nothing.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*module*/) { return 0; }
