// The native half of NativeHabits.java and Exhaustion.java.
#include <jni.h>
#include <pthread.h>
#include <sys/mman.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <thread>
#include <vector>

#define NATIVE(Type, name) extern "C" JNIEXPORT Type JNICALL Java_##name

namespace {

// Flushes subnormal results and operands to zero, rounds up, and traps on a division by zero.
constexpr unsigned kDenormalsAreZero = 0x40;
constexpr unsigned kOddFloatMode =
    (_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO) | _MM_FLUSH_ZERO_ON | kDenormalsAreZero | _MM_ROUND_UP;

void run(JNIEnv* env, jobject task) {
  env->CallVoidMethod(task, env->GetMethodID(env->GetObjectClass(task), "run", "()V"));
}

JNIEnv* attach(JavaVM* vm) {
  JNIEnv* env = nullptr;
  vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
  return env;
}

// A task that another thread can run.
struct SharedTask {
  SharedTask(JNIEnv* env, jobject local) : owner(env), task(env->NewGlobalRef(local)) { env->GetJavaVM(&vm); }
  ~SharedTask() { owner->DeleteGlobalRef(task); }

  JNIEnv* owner;
  jobject task;
  JavaVM* vm = nullptr;
};

template <typename Body>
bool keepsOddFloatMode(Body body) {
  unsigned outer = _mm_getcsr();
  _mm_setcsr(kOddFloatMode);
  body();
  bool isKept = (_mm_getcsr() & ~_MM_EXCEPT_MASK) == kOddFloatMode;
  _mm_setcsr(outer);
  return isKept;
}

}  // namespace

NATIVE(jboolean, NativeHabits_runInOddFloatMode)(JNIEnv* env, jclass, jobject task) {
  return keepsOddFloatMode([&] { run(env, task); });
}

NATIVE(jboolean, NativeHabits_runAttachedInOddFloatMode)(JNIEnv* env, jclass, jobject task) {
  SharedTask shared(env, task);
  bool isKept = false, hasThrown = false;
  std::thread([&] {
    isKept = keepsOddFloatMode([&] {
      JNIEnv* own = attach(shared.vm);
      run(own, shared.task);
      hasThrown = own->ExceptionCheck();
      shared.vm->DetachCurrentThread();
    });
  }).join();
  return isKept && !hasThrown;
}

// Each of these differs from Java's mode in one way, except for the first.
NATIVE(void, NativeHabits_leaveOddFloatMode)(JNIEnv*, jclass, jint choice) {
  constexpr unsigned kModes[] = {kOddFloatMode,
                                 _MM_MASK_MASK | _MM_ROUND_UP,
                                 _MM_MASK_MASK | _MM_ROUND_DOWN,
                                 _MM_MASK_MASK | _MM_ROUND_TOWARD_ZERO,
                                 _MM_MASK_MASK | _MM_FLUSH_ZERO_ON,
                                 _MM_MASK_MASK | kDenormalsAreZero,
                                 _MM_MASK_MASK & ~_MM_MASK_DIV_ZERO,
                                 _MM_MASK_MASK & ~_MM_MASK_INEXACT};
  _mm_setcsr(kModes[choice % std::size(kModes)]);
}

NATIVE(void, NativeHabits_runUntilKeyDestructor)(JNIEnv* env, jclass, jobject task) {
  SharedTask shared(env, task);
  pthread_key_t key;
  pthread_key_create(&key, [](void* value) {
    auto& last = *static_cast<SharedTask*>(value);
    run(attach(last.vm), last.task);
    last.vm->DetachCurrentThread();
  });
  std::thread([&] {
    pthread_setspecific(key, &shared);
    run(attach(shared.vm), shared.task);
  }).join();
  pthread_key_delete(key);
}

NATIVE(jint, NativeHabits_holdLocalReferences)(JNIEnv* env, jclass, jobject object, jint count, jobject meanwhile) {
  std::vector<jobject> references(count);
  for (jobject& reference : references) reference = env->NewLocalRef(object);
  run(env, meanwhile);
  return static_cast<jint>(
      std::ranges::count_if(references, [&](jobject it) { return env->IsSameObject(it, object); }));
}

// JNI forbids such calls inside the region, but libraries make them.
NATIVE(void, NativeHabits_storeAfterAllocatingInCriticalRegion)(JNIEnv* env, jclass, jintArray array, jint value) {
  auto* elements = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  for (int i = 0; i < 100 && !env->ExceptionCheck(); i++) env->DeleteLocalRef(env->NewByteArray(100'000));
  elements[0] = value;
  env->ReleasePrimitiveArrayCritical(array, elements, 0);
}

NATIVE(jstring, NativeHabits_copyThroughUtf)(JNIEnv* env, jclass, jstring text) {
  const char* utf = env->GetStringUTFChars(text, nullptr);
  bool hasItsLength = std::strlen(utf) == static_cast<size_t>(env->GetStringUTFLength(text));
  jstring copy = hasItsLength ? env->NewStringUTF(utf) : nullptr;
  env->ReleaseStringUTFChars(text, utf);
  return copy;
}

// Takes every free address from there up to 2 GB, so that little metadata fills the rest.
NATIVE(void, Exhaustion_occupyLowAddressesFrom)(JNIEnv*, jclass, jlong start) {
  constexpr uintptr_t kStep = 1 << 20;
  for (uintptr_t address = start; address < uintptr_t{1} << 31; address += kStep) {
    static_cast<void>(mmap(reinterpret_cast<void*>(address), kStep, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0));
  }
}

NATIVE(void, Exhaustion_leakGlobalReferences)(JNIEnv* env, jclass klass, jint count) {
  for (int i = 0; i < count; i++) env->NewGlobalRef(klass);
}

// Stands for every overload.
NATIVE(jint, ManyShapes_first)(JNIEnv*, jclass, jint first) { return first; }
