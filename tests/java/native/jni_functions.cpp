// The native half of JniFunctions.java.
#include <jni.h>

#include <algorithm>
#include <span>
#include <string>

#define NATIVE(name) extern "C" JNIEXPORT void JNICALL Java_JniFunctions_##name
#define CHECK(condition) \
  if (!(condition)) env->FatalError(#condition)

namespace {

// Also clears the exception.
bool threw(JNIEnv* env, const char* className) {
  jthrowable exception = env->ExceptionOccurred();
  env->ExceptionClear();
  return exception != nullptr && env->IsInstanceOf(exception, env->FindClass(className));
}

jobject newDerived(JNIEnv* env) {
  jclass derived = env->FindClass("JniFunctions$Derived");
  return env->NewObject(derived, env->GetMethodID(derived, "<init>", "()V"));
}

void collectGarbage(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

bool holdsLock(JNIEnv* env, jobject lock) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
                                      lock);
}

jint answer(JNIEnv*, jclass) { return 42; }

}  // namespace

NATIVE(table)(JNIEnv* env, jclass, jint version) {
  constexpr size_t kReserved = 4;
  std::span slots(reinterpret_cast<void* const*>(env->functions), sizeof *env->functions / sizeof(void*));
  CHECK(std::ranges::count(slots.subspan(kReserved), nullptr) == 0);
  CHECK(env->GetVersion() == version);
}

// Takes one value through fields, calls and arrays.
#define ROUND_TRIP(Type, member, code, value)                                              \
  {                                                                                        \
    jvalue argument{.member = (value)};                                                    \
    auto expected = argument.member;                                                       \
    jfieldID field = env->GetFieldID(base, #member, code);                                 \
    env->Set##Type##Field(object, field, expected);                                        \
    CHECK(env->Get##Type##Field(object, field) == expected);                               \
    field = env->GetStaticFieldID(base, "s" #member, code);                                \
    env->SetStatic##Type##Field(base, field, expected);                                    \
    CHECK(env->GetStatic##Type##Field(base, field) == expected);                           \
    jmethodID echo = env->GetMethodID(base, "echo", "(" code ")" code);                    \
    CHECK(env->Call##Type##Method(object, echo, expected) == expected);                    \
    CHECK(env->CallNonvirtual##Type##MethodA(object, base, echo, &argument) == expected);  \
    auto* array = env->New##Type##Array(3);                                                \
    env->Set##Type##ArrayRegion(array, 2, 1, &expected);                                   \
    auto* elements = env->Get##Type##ArrayElements(array, nullptr);                        \
    CHECK(env->GetArrayLength(array) == 3 && elements[1] == 0 && elements[2] == expected); \
    elements[0] = expected;                                                                \
    env->Release##Type##ArrayElements(array, elements, JNI_COMMIT);                        \
    elements[0] = 0;                                                                       \
    env->Release##Type##ArrayElements(array, elements, JNI_ABORT);                         \
    env->Get##Type##ArrayRegion(array, 0, 1, &argument.member);                            \
    CHECK(argument.member == expected);                                                    \
  }

NATIVE(primitives)(JNIEnv* env, jclass) {
  jclass base = env->FindClass("JniFunctions$Base");
  jobject object = newDerived(env);
  ROUND_TRIP(Boolean, z, "Z", JNI_TRUE)
  ROUND_TRIP(Byte, b, "B", -100)
  ROUND_TRIP(Char, c, "C", 0xfffe)
  ROUND_TRIP(Short, s, "S", -30000)
  ROUND_TRIP(Int, i, "I", -2000000000)
  ROUND_TRIP(Long, j, "J", -(jlong{1} << 60))
  ROUND_TRIP(Float, f, "F", -1.5F)
  ROUND_TRIP(Double, d, "D", 1e300)
}

NATIVE(objects)(JNIEnv* env, jclass, jobject loader, jbyteArray classFile) {
  jobject object = newDerived(env);
  jclass derived = env->GetObjectClass(object);
  jclass base = env->GetSuperclass(derived);
  CHECK(env->IsAssignableFrom(derived, base) && !env->IsAssignableFrom(base, derived));
  CHECK(env->GetSuperclass(env->FindClass("java/lang/Runnable")) == nullptr);
  CHECK(env->IsInstanceOf(env->GetModule(base), env->FindClass("java/lang/Module")));

  jmethodID level = env->FromReflectedMethod(env->ToReflectedMethod(base, env->GetMethodID(base, "level", "()I"), 0));
  CHECK(env->CallIntMethod(object, level) == 2 && env->CallNonvirtualIntMethod(object, base, level) == 1);
  jfieldID number = env->FromReflectedField(env->ToReflectedField(base, env->GetFieldID(derived, "i", "I"), 0));
  CHECK(env->GetIntField(object, number) == 5 && env->GetIntField(env->AllocObject(derived), number) == 0);
  CHECK(env->GetStaticFieldID(derived, "si", "I") == env->GetStaticFieldID(base, "si", "I"));
  CHECK(env->AllocObject(env->FindClass("java/lang/Number")) == nullptr);
  CHECK(threw(env, "java/lang/InstantiationException"));

  jobjectArray array = env->NewObjectArray(2, base, object);
  CHECK(env->IsSameObject(env->GetObjectArrayElement(array, 1), object));
  env->SetObjectArrayElement(array, 0, loader);
  CHECK(threw(env, "java/lang/ArrayStoreException"));

  jbyte* bytes = env->GetByteArrayElements(classFile, nullptr);
  CHECK(env->DefineClass(nullptr, loader, bytes, 20) == nullptr && threw(env, "java/lang/ClassFormatError"));
  jclass defined = env->DefineClass("JniFunctions$Defined", loader, bytes, env->GetArrayLength(classFile));
  env->ReleaseByteArrayElements(classFile, bytes, JNI_ABORT);
  CHECK(!env->IsSameObject(defined, env->FindClass("JniFunctions$Defined")));

  char name[] = "rebound";
  char descriptor[] = "()I";
  JNINativeMethod native{name, descriptor, reinterpret_cast<void*>(answer)};
  jmethodID rebound = env->GetStaticMethodID(defined, name, descriptor);
  CHECK(env->RegisterNatives(defined, &native, 1) == JNI_OK && env->CallStaticIntMethod(defined, rebound) == 42);
  env->UnregisterNatives(defined);
  env->CallStaticIntMethod(defined, rebound);
  CHECK(threw(env, "java/lang/UnsatisfiedLinkError"));
}

NATIVE(references)(JNIEnv* env, jclass klass) {
  CHECK(env->EnsureLocalCapacity(1000) == JNI_OK);
  jobject local = newDerived(env);
  jobject global = env->NewGlobalRef(local);
  jweak weak = env->NewWeakGlobalRef(local);
  CHECK(env->GetObjectRefType(local) == JNILocalRefType && env->GetObjectRefType(klass) == JNILocalRefType);
  CHECK(env->GetObjectRefType(global) == JNIGlobalRefType && env->GetObjectRefType(weak) == JNIWeakGlobalRefType);
  env->DeleteLocalRef(local);
  collectGarbage(env);
  CHECK(env->IsSameObject(weak, global) && !env->IsSameObject(weak, nullptr));
  env->DeleteGlobalRef(global);
  collectGarbage(env);
  CHECK(env->IsSameObject(weak, nullptr) && env->NewLocalRef(weak) == nullptr && env->NewGlobalRef(weak) == nullptr);
  env->DeleteWeakGlobalRef(weak);
}

NATIVE(strings)(JNIEnv* env, jclass) {
  const jchar units[] = {'a', 0, 0x4e2d};
  jstring text = env->NewString(units, 3);
  CHECK(env->GetStringLength(text) == 3 && env->GetStringUTFLength(text) == 6);
  const jchar* chars = env->GetStringChars(text, nullptr);
  CHECK(std::equal(units, units + 3, chars));
  env->ReleaseStringChars(text, chars);
  chars = env->GetStringCritical(text, nullptr);
  bool isEqual = std::equal(units, units + 3, chars);
  env->ReleaseStringCritical(text, chars);
  CHECK(isEqual);

  char utf[8] = {};
  env->GetStringUTFRegion(text, 1, 2, utf);
  CHECK(std::string(utf) == "\xc0\x80\xe4\xb8\xad");
  jchar unit = 0;
  env->GetStringRegion(env->NewStringUTF("\xc3\xa9"), 0, 1, &unit);
  CHECK(unit == 0xe9);
  env->GetStringRegion(text, 3, 1, &unit);
  CHECK(threw(env, "java/lang/StringIndexOutOfBoundsException"));
}

NATIVE(exceptions)(JNIEnv* env, jclass klass) {
  CHECK(env->FindClass("Missing") == nullptr && threw(env, "java/lang/NoClassDefFoundError"));
  CHECK(env->GetMethodID(klass, "table", "()V") == nullptr && threw(env, "java/lang/NoSuchMethodError"));
  CHECK(env->GetFieldID(klass, "missing", "I") == nullptr && threw(env, "java/lang/NoSuchFieldError"));
  CHECK(env->NewIntArray(-1) == nullptr && threw(env, "java/lang/NegativeArraySizeException"));

  // The specification forbids a call while an exception is pending, but libraries make this one.
  jclass type = env->FindClass("java/lang/IllegalStateException");
  jmethodID toString = env->GetMethodID(type, "toString", "()Ljava/lang/String;");
  env->ThrowNew(type, "why");
  jthrowable exception = env->ExceptionOccurred();
  auto* text = static_cast<jstring>(env->CallObjectMethod(exception, toString));
  CHECK(text != nullptr && env->GetStringLength(text) == sizeof "java.lang.IllegalStateException: why" - 1);
  CHECK(env->Throw(exception) == JNI_OK && env->ExceptionCheck());
  env->ExceptionDescribe();
  CHECK(!env->ExceptionCheck());
}

NATIVE(monitorsAndBuffers)(JNIEnv* env, jclass, jobject lock, jobject onHeap) {
  CHECK(env->MonitorEnter(lock) == JNI_OK && holdsLock(env, lock));
  CHECK(env->MonitorExit(lock) == JNI_OK && !holdsLock(env, lock));
  CHECK(env->MonitorExit(lock) < 0 && threw(env, "java/lang/IllegalMonitorStateException"));

  static char memory[24];
  jobject direct = env->NewDirectByteBuffer(memory, sizeof memory);
  CHECK(env->GetDirectBufferAddress(direct) == memory && env->GetDirectBufferCapacity(direct) == sizeof memory);
  CHECK(env->GetDirectBufferAddress(onHeap) == nullptr && env->GetDirectBufferCapacity(onHeap) == -1);
}
