// jdk.internal.perf.Perf. The JDK's counters work, but are not published to other processes.
#include <algorithm>

#include "runtime/base/log.h"
#include "runtime/library/bindings.h"
#include "runtime/library/jni/jni_support.h"

namespace moka::library {
namespace {

// A counter lives as long as the process.
Result<Handle> createLong(Thread& self, Handle /*perf*/, Handle /*name*/, int32_t /*variability*/, int32_t /*units*/,
                          int64_t value) {
  return jni::newDirectByteBuffer(self, new int64_t(value), sizeof(int64_t));
}

Result<Handle> createByteArray(Thread& self, Handle /*perf*/, Handle /*name*/, int32_t /*variability*/,
                               int32_t /*units*/, Handle value, int32_t maxLength) {
  if (!value) return raise(self, Error::NullPointer);
  if (maxLength < 0) return raise(self, Error::IllegalArgument, "negative length");
  char* bytes = new char[size_t{1} + maxLength]();
  std::copy_n(value->elements<char>(), std::min(value->length(), maxLength), bytes);
  return jni::newDirectByteBuffer(self, bytes, int64_t{maxLength} + 1);
}

Thrown attach(Thread& self) { return raiseUnsupported(self, "Perf.attach"); }
int64_t highResCounter(Thread& /*self*/) { return log::uptimeNanos(); }
int64_t highResFrequency(Thread& /*self*/) { return 1'000'000'000; }

}  // namespace

void bindPerf() {
  constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
  bindNative<doNothing>(kPerf, "registerNatives");
  bindNative<createLong>(kPerf, "createLong");
  bindNative<createByteArray>(kPerf, "createByteArray");
  bindNative<attach>(kPerf, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;");
  bindNative<highResCounter>(kPerf, "highResCounter");
  bindNative<highResFrequency>(kPerf, "highResFrequency");
}

}  // namespace moka::library
