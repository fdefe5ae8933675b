// java.lang.String.
#include "runtime/library/bindings.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

Handle intern(Thread& self, Handle string) { return string ? internString(self, string) : string; }

}  // namespace

void bindString() { bindNative<intern>("java/lang/String", "intern"); }

MOKA_EXPORT(JVM_InternString, intern);

}  // namespace moka::library
