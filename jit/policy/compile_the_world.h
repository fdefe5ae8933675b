// -XX:CompileTheWorld: compiles every method of a module or jar, to test the compilers. See docs/compilers.md.
#pragma once

#include <string_view>

namespace moka {
class Thread;
}

namespace moka::jit {

// Whether the value of -XX:CompileTheWorld is the path of a jar, rather than the name of a module.
inline bool namesJar(std::string_view world) { return world.ends_with(".jar") || world.find('/') != world.npos; }

// Compiles every method of the module or jar, and returns the process's exit status. The JDK must have started.
int compileTheWorld(Thread& self);

}  // namespace moka::jit
