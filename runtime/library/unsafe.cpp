// jdk.internal.misc.Unsafe and ScopedMemoryAccess. An address is an object plus an offset, or absolute for null.
// The first Handle of each method is the Unsafe itself.
#include <algorithm>
#include <cstdlib>

#include "runtime/exec/faults.h"
#include "runtime/library/bindings.h"
#include "runtime/library/bulk_memory.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/object/weak_reads.h"
#include "runtime/thread/async.h"
#include "runtime/thread/threads.h"

namespace moka::library {
namespace {

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

template <typename T = char>
T* addressOf(Handle base, int64_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(base.get()) + offset);
}

// Runs a memory access, and survives a bus error if it is outside the heap. Such an address may lie in a mapped file
// that has been truncated, and the thread then gets an InternalError.
template <typename Access>
Result<void> guarded(Thread& self, bool isInHeap, Access access) {
  if (isInHeap) {
    access();
  } else if (!survivesBusError(access)) {
    async::noteFailedAccess(self);
    return async::pollAndThrow(self);
  }
  return {};
}

// A volatile read is a load followed by an acquire fence. A volatile write, in put(), has a release fence before it and
// a full fence after it. References need only that full fence, since heap::load() and heap::store() are ordered.
template <typename T, bool IsVolatile>
Result<T> get(Thread& self, Handle, Handle base, int64_t offset) {
  if constexpr (std::is_same_v<T, Handle>) {
    return self.handle(heap::loadAnyField(base.get(), offset));
  } else {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
    T value{};
    MOKA_TRY(guarded(self, !!base, [&] { value = *addressOf<volatile Stored>(base, offset); }));
    if (IsVolatile) std::atomic_thread_fence(std::memory_order_acquire);
    return value;
  }
}

template <typename T, bool IsVolatile>
Result<void> put(Thread& self, Handle, Handle base, int64_t offset, T value) {
  if constexpr (std::is_same_v<T, Handle>) {
    heap::store(base.get(), offset, value.get());
  } else {
    if (IsVolatile) std::atomic_thread_fence(std::memory_order_release);
    MOKA_TRY(guarded(self, !!base, [&] { *addressOf<volatile T>(base, offset) = value; }));
  }
  if (IsVolatile) std::atomic_thread_fence(std::memory_order_seq_cst);
  return {};
}

template <typename T>
Result<T> compareAndExchange(Thread& self, Handle, Handle base, int64_t offset, T expected, T value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return self.handle(heap::compareAndExchange(base.get(), offset, expected.get(), value.get()));
  } else {
    auto* word = addressOf<std::atomic<T>>(base, offset);
    MOKA_TRY(guarded(self, !!base, [&] { word->compare_exchange_strong(expected, value); }));
    return expected;
  }
}

template <typename T>
Result<bool> compareAndSet(Thread& self, Handle unsafe, Handle base, int64_t offset, T expected, T value) {
  return MOKA_TRY(compareAndExchange(self, unsafe, base, offset, expected, value)) == expected;
}

template <std::memory_order Order>
void fence(Thread& /*self*/) {
  std::atomic_thread_fence(Order);
}

void* allocateMemory(Thread& /*self*/, Handle, int64_t bytes) { return std::malloc(bytes); }
void freeMemory(Thread& /*self*/, Handle, int64_t address) { std::free(addressOf({}, address)); }

void* reallocateMemory(Thread& /*self*/, Handle, int64_t address, int64_t bytes) {
  return std::realloc(addressOf({}, address), bytes);
}

Result<void> setMemory(Thread& self, Handle, Handle base, int64_t offset, int64_t bytes, int8_t value) {
  return guarded(self, !!base, [&] { fillUntorn(addressOf(base, offset), bytes, value); });
}

Result<void> copyMemory(Thread& self, Handle, Handle from, int64_t fromOffset, Handle to, int64_t toOffset,
                        int64_t bytes) {
  return guarded(self, from && to,
                 [&] { heap::copyElements(addressOf(to, toOffset), addressOf(from, fromOffset), bytes); });
}

Result<void> copySwapMemory(Thread& self, Handle, Handle from, int64_t fromOffset, Handle to, int64_t toOffset,
                            int64_t bytes, int64_t elementSize) {
  return guarded(self, from && to,
                 [&] { copySwapped(addressOf(to, toOffset), addressOf(from, fromOffset), bytes, elementSize); });
}

template <bool IsStatic>
Result<Field*> reflectedField(Thread& self, Handle reflected) {
  Field* field = fieldOf(self, reflected);
  if (field->isStatic() != IsStatic) return raise(self, Error::IllegalArgument);
  return field;
}

template <bool IsStatic>
Result<int64_t> fieldOffset(Thread& self, Handle, Handle reflected) {
  return MOKA_TRY(reflectedField<IsStatic>(self, reflected))->offset;
}

Result<Handle> staticFieldBase(Thread& self, Handle, Handle reflected) {
  return MOKA_TRY(reflectedField<true>(self, reflected))->holder->mirror();
}

Result<int64_t> fieldOffsetByName(Thread& self, Handle, Handle mirror, Handle name) {
  Field* field = classOf(mirror)->findField(textOf(name));
  if (field == nullptr || field->isInjected) return raiseMessage(self, Error::Internal, textOf(name));
  return field->offset;
}

Result<int32_t> arrayIndexScale(Thread& self, Handle, Handle mirror) {
  Class* klass = classOf(mirror);
  if (!klass->isArray()) return raise(self, Error::IllegalArgument, "{} is not an array class", klass->externalName());
  return 1 << klass->elementShift;
}

Result<int32_t> arrayBaseOffset(Thread& self, Handle unsafe, Handle mirror) {
  MOKA_TRY(arrayIndexScale(self, unsafe, mirror));
  return Object::kElementsOffset;
}

bool shouldBeInitialized(Thread& /*self*/, Handle, Handle mirror) { return !classOf(mirror)->isInitialized(); }
Result<void> initializeClass(Thread& self, Handle, Handle mirror) { return ensureInitialized(self, classOf(mirror)); }

Result<Handle> allocate(Thread& self, Handle, Handle mirror) {
  return allocateInstance(self, mirror ? classOf(mirror) : nullptr);
}

Result<Handle> define(Thread& self, Handle, Handle name, Handle bytes, int32_t start, int32_t length, Handle loader,
                      Handle protectionDomain) {
  if (start < 0 || start > bytes->length() - length) return raise(self, Error::ArrayIndexOutOfBounds);
  std::string expectedName = internalNameOf(name);
  ClassDefinition definition;
  definition.bytes = Bytes(bytes->elements<uint8_t>() + start, length);
  definition.expectedName = expectedName;
  definition.protectionDomain = protectionDomain;
  return MOKA_TRY(defineClass(self, Loader::of(loader.get()), definition))->mirror();
}

Thrown throwException(Thread& self, Handle, Handle exception) {
  return exception ? raise(self, exception) : raise(self, Error::NullPointer);
}

void park(Thread& self, Handle, bool isAbsolute, int64_t time) { threads::park(self, isAbsolute, time); }

void unpark(Thread& /*self*/, Handle, Handle thread) {
  if (thread) threads::unpark(thread.get());
}

int32_t getLoadAverage(Thread& /*self*/, Handle, Handle averages, int32_t count) {
  return getloadavg(averages->elements<double>(), count);
}

}  // namespace

void bindUnsafe() {
#define ACCESSORS(Name, T)                                   \
  bindNative<get<T, false>>(kUnsafe, "get" #Name);           \
  bindNative<get<T, true>>(kUnsafe, "get" #Name "Volatile"); \
  bindNative<put<T, false>>(kUnsafe, "put" #Name);           \
  bindNative<put<T, true>>(kUnsafe, "put" #Name "Volatile")
  ACCESSORS(Boolean, bool);
  ACCESSORS(Byte, int8_t);
  ACCESSORS(Char, uint16_t);
  ACCESSORS(Short, int16_t);
  ACCESSORS(Int, int32_t);
  ACCESSORS(Long, int64_t);
  ACCESSORS(Float, float);
  ACCESSORS(Double, double);
  ACCESSORS(Reference, Handle);
#undef ACCESSORS
  bindNative<compareAndSet<int32_t>>(kUnsafe, "compareAndSetInt");
  bindNative<compareAndSet<int64_t>>(kUnsafe, "compareAndSetLong");
  bindNative<compareAndSet<Handle>>(kUnsafe, "compareAndSetReference");
  bindNative<compareAndExchange<int32_t>>(kUnsafe, "compareAndExchangeInt");
  bindNative<compareAndExchange<int64_t>>(kUnsafe, "compareAndExchangeLong");
  bindNative<compareAndExchange<Handle>>(kUnsafe, "compareAndExchangeReference");
  bindNative<fence<std::memory_order_acquire>>(kUnsafe, "loadFence");
  bindNative<fence<std::memory_order_release>>(kUnsafe, "storeFence");
  bindNative<fence<std::memory_order_seq_cst>>(kUnsafe, "fullFence");

  bindNative<allocateMemory>(kUnsafe, "allocateMemory0");
  bindNative<reallocateMemory>(kUnsafe, "reallocateMemory0");
  bindNative<freeMemory>(kUnsafe, "freeMemory0");
  bindNative<setMemory>(kUnsafe, "setMemory0");
  bindNative<copyMemory>(kUnsafe, "copyMemory0");
  bindNative<copySwapMemory>(kUnsafe, "copySwapMemory0");

  bindNative<fieldOffset<false>>(kUnsafe, "objectFieldOffset0");
  bindNative<fieldOffsetByName>(kUnsafe, "objectFieldOffset1");
  bindNative<fieldOffset<true>>(kUnsafe, "staticFieldOffset0");
  bindNative<staticFieldBase>(kUnsafe, "staticFieldBase0");
  bindNative<arrayBaseOffset>(kUnsafe, "arrayBaseOffset0");
  bindNative<arrayIndexScale>(kUnsafe, "arrayIndexScale0");

  bindNative<doNothing>(kUnsafe, "registerNatives");
  bindNative<shouldBeInitialized>(kUnsafe, "shouldBeInitialized0");
  bindNative<initializeClass>(kUnsafe, "ensureClassInitialized0");
  bindNative<allocate>(kUnsafe, "allocateInstance");
  bindNative<define>(kUnsafe, "defineClass0");
  bindNative<throwException>(kUnsafe, "throwException");
  bindNative<park>(kUnsafe, "park");
  bindNative<unpark>(kUnsafe, "unpark");
  bindNative<getLoadAverage>(kUnsafe, "getLoadAverage0");
}

}  // namespace moka::library
