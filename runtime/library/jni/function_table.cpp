// The JNI function table, and its few functions for exceptions, monitors and the VM.
#include <cstdio>

#include "runtime/base/host.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/library/library.h"
#include "runtime/object/java_thread.h"
#include "runtime/thread/locking.h"

namespace moka::jni {
namespace {

constexpr jint kJniVersion19 = 0x130000, kJniVersion20 = 0x140000, kJniVersion21 = 0x150000, kJniVersion24 = 0x180000;

jint throwObject(Thread& self, Handle exception) {
  raise(self, exception);
  return JNI_OK;
}

jint throwNew(Thread& self, Class* klass, const char* message) {
  self.pendingException = nullptr;
  if (message != nullptr) {
    raiseMessage(self, klass, message);
  } else if (Result<Handle> exception = construct(self, klass, "()V")) {
    raise(self, exception.value());
  }
  return JNI_OK;
}

Object* exceptionOccurred(Thread& self) { return self.pendingException; }
void exceptionClear(Thread& self) { self.pendingException = nullptr; }

// Needs no change of thread state. A collection may move the exception meanwhile, but never changes whether there is
// one.
jboolean exceptionCheck(JNIEnv* env) { return threadOf(env).hasException(); }

void exceptionDescribe(Thread& self) {
  Handle exception = self.takeException();
  if (!exception) return;
  Handle name = self.handle(heap::load(self.currentThread, offsets.Thread_name));
  host::print(stderr, fmt::format("Exception in thread \"{}\" ", library::textOf(name)));
  if (!callVirtual(self, "printStackTrace", "()V", {exception})) {
    self.pendingException = nullptr;
    host::print(stderr, library::describeThrowable(exception.get()));
  }
}

void fatalError(JNIEnv* /*env*/, const char* message) { fatal(fmt::format("in native method: {}", message)); }

jint monitorEnter(Thread& self, Handle object) {
  if (!object) {
    raise(self, Error::NullPointer);
    return JNI_ERR;
  }
  locking::enter(self, object);
  return JNI_OK;
}

jint monitorExit(Thread& self, Handle object) {
  if (object && locking::exit(self, object.get())) return JNI_OK;
  if (object) {
    locking::raiseNotOwner(self);
  } else {
    raise(self, Error::NullPointer);
  }
  return JNI_ERR;
}

jint getVersion(JNIEnv* /*env*/) { return jdk.newestJniVersion; }

jint getJavaVm(JNIEnv* /*env*/, JavaVM** vm) {
  *vm = library::settings().javaVm;
  return JNI_OK;
}

bool isVirtualThread(Thread& /*self*/, Handle object) { return object && java_thread::isVirtual(object.get()); }

FunctionTable makeTable() {
  FunctionTable table{};
  addArrayFunctions(table);
  addCallFunctions(table);
  addClassFunctions(table);
  addFieldFunctions(table);
  addReferenceFunctions(table);
  addStringFunctions(table);
  fill<throwObject>(table.Throw);
  fill<throwNew>(table.ThrowNew);
  fill<exceptionOccurred>(table.ExceptionOccurred);
  fill<exceptionClear>(table.ExceptionClear);
  fill<exceptionDescribe>(table.ExceptionDescribe);
  table.ExceptionCheck = exceptionCheck;
  table.FatalError = fatalError;
  fill<monitorEnter>(table.MonitorEnter);
  fill<monitorExit>(table.MonitorExit);
  table.GetVersion = getVersion;
  table.GetJavaVM = getJavaVm;
  fill<isVirtualThread>(table.IsVirtualThread);
  return table;
}

}  // namespace

JNINativeInterface_* functionTable() {
  static FunctionTable table = makeTable();
  return &table;
}

std::span<void*> functionsOfThisJdk() {
  size_t bytes = jdk.newestJniVersion >= kJniVersion24   ? sizeof(FunctionTable)
                 : jdk.newestJniVersion >= kJniVersion19 ? offsetof(FunctionTable, GetStringUTFLengthAsLong)
                                                         : sizeof(JNINativeInterface_);
  return {reinterpret_cast<void**>(functionTable()), bytes / sizeof(void*)};
}

bool isSupportedVersion(jint version) {
  for (jint known : {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8, JNI_VERSION_9,
                     JNI_VERSION_10, kJniVersion19, kJniVersion20, kJniVersion21, kJniVersion24}) {
    if (version == known) return version <= jdk.newestJniVersion;
  }
  return false;
}

}  // namespace moka::jni
