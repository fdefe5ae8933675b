// jdk.internal.reflect: reflective calls, and the questions about who is calling.
#include "runtime/code/frame.h"
#include "runtime/heap/values.h"
#include "runtime/library/bindings.h"
#include "runtime/library/callers.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/access.h"
#include "runtime/link/boxing.h"

namespace moka::library {
namespace {

Result<Value> callReflectively(Thread& self, Handle executable, Method* method, Handle receiver, Handle boxes) {
  Handle types = getField(self, executable, "parameterTypes").asHandle();
  int32_t count = types->length();
  if ((boxes ? boxes->length() : 0) != count) return raise(self, Error::IllegalArgument, "wrong number of arguments");

  std::vector<Value> arguments;
  if (!method->isStatic()) arguments.emplace_back(receiver);
  for (int32_t i = 0; i < count; i++) {
    Class* type = classOfMirror(heap::loadElement(types.get(), i));
    Handle argument = getElement(self, boxes, i);
    if (type->isPrimitive()) {
      arguments.push_back(MOKA_TRY(unboxAndWiden(self, argument, type->basicType())));
    } else if (!argument || argument->klass()->isSubtypeOf(type)) {
      arguments.emplace_back(argument);
    } else {
      return raise(self, Error::IllegalArgument, "argument type mismatch");
    }
  }

  Result<Value> result =
      method->cannotBeOverridden() ? callMethod(self, method, arguments) : callVirtual(self, method, arguments);
  return result ? result : raiseWrapping(self, Error::InvocationTarget, self.takeException());
}

Result<Handle> invokeMethod(Thread& self, Handle reflected, Handle receiver, Handle boxes) {
  Method* method = methodOf(self, reflected);
  MOKA_TRY(ensureInitialized(self, method->holder));
  if (!method->isStatic()) {
    if (!receiver) return raise(self, Error::NullPointer);
    if (!receiver->klass()->isSubtypeOf(method->holder)) {
      return raise(self, Error::IllegalArgument, "object is not an instance of declaring class");
    }
  }
  if (method->has(Trait::SignaturePolymorphic)) {
    raise(self, Error::UnsupportedOperation, "{} cannot be invoked reflectively", method->shortName());
    return raiseWrapping(self, Error::InvocationTarget, self.takeException());
  }
  Value result = MOKA_TRY(callReflectively(self, reflected, method, receiver, boxes));
  return method->returnType == BasicType::Void ? Handle() : box(self, method->returnType, result);
}

Result<Handle> newInstanceFromConstructor(Thread& self, Handle reflected, Handle boxes) {
  Method* constructor = methodOf(self, reflected);
  Handle object = MOKA_TRY(allocateInstance(self, constructor->holder));
  MOKA_TRY(callReflectively(self, reflected, constructor, object, boxes));
  return object;
}

bool extends(const Class* klass, std::string_view bootClassName) {
  for (; klass != nullptr; klass = klass->super) {
    if (klass->name == bootClassName && klass->loader->isBoot()) return true;
  }
  return false;
}

Result<Handle> getCallerClass(Thread& self) {
  JavaFrames frames(self);
  if (!frames.atEnd()) frames.next();
  if (frames.atEnd()) return Handle();
  if (!frames.method()->has(Trait::CallerSensitive)) {
    return raise(self, Error::Internal, "CallerSensitive annotation expected at frame 1");
  }
  for (frames.next(); !frames.atEnd(); frames.next()) {
    if (!onlyForwards(*frames.method())) return frames.method()->holder->mirror();
  }
  return Handle();
}

Result<Handle> getClassContext(Thread& self) {
  std::vector<Class*> callers;
  for (JavaFrames frames(self); !frames.atEnd(); frames.next()) {
    if (!frames.method()->isNative() && !onlyForwards(*frames.method())) callers.push_back(frames.method()->holder);
  }
  return newClassArray(self, callers);
}

Handle latestUserDefinedLoader(Thread& self) {
  for (JavaFrames frames(self); !frames.atEnd(); frames.next()) {
    Class* holder = frames.method()->holder;
    if (!holder->loader->isBoot() && !holder->loader->isPlatform() && !holder->isMagicAccessor)
      return holder->loader->object();
  }
  return {};
}

// Returns the access flags as the class file has them. An array class has no class file, and gets 0.
int32_t getClassAccessFlags(Thread& /*self*/, Handle mirror) {
  return classOf(mirror)->isArray() ? 0 : classOf(mirror)->flags;
}

Result<bool> areNestMates(Thread& self, Class* first, Class* second) {
  Class* host = MOKA_TRY(nestHostOf(self, first));
  return host == MOKA_TRY(nestHostOf(self, second));
}

}  // namespace

bool onlyForwards(const Method& method) {
  return method.has(Trait::CompiledLambdaForm) || extends(method.holder, "jdk/internal/reflect/MethodAccessorImpl") ||
         (method.name == "invoke" && extends(method.holder, "java/lang/reflect/Method"));
}

void bindReflection() {
  bindNative<getCallerClass>("jdk/internal/reflect/Reflection", "getCallerClass");
  bindNative<getClassAccessFlags>("jdk/internal/reflect/Reflection", "getClassAccessFlags");
}

MOKA_EXPORT(JVM_InvokeMethod, invokeMethod);
MOKA_EXPORT(JVM_NewInstanceFromConstructor, newInstanceFromConstructor);
MOKA_EXPORT(JVM_GetCallerClass, getCallerClass);
MOKA_EXPORT(JVM_GetClassContext, getClassContext);
MOKA_EXPORT(JVM_LatestUserDefinedLoader, latestUserDefinedLoader);
MOKA_EXPORT(JVM_GetClassAccessFlags, getClassAccessFlags);
MOKA_EXPORT(JVM_AreNestMates, areNestMates);

}  // namespace moka::library
