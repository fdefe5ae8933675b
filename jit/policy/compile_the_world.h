// -XX:CompileTheWorld: compiles every method of a module or jar, to test the compilers. See docs/compilers.md.
#pragma once

#include <string_view>

namespace moka {
class Thread;
}

namespace moka::jit {

// Otherwise it names a module.
inline bool namesJar(std::string_view world) { return world.ends_with(".jar") || world.find('/') != world.npos; }

// Once the JDK has started. Returns the exit status.
int compileTheWorld(Thread& self);

}  // namespace moka::jit
