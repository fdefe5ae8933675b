// The table of JVMTI functions, and the way from C into them. Each file of this folder fills in its own part:
//
//   Outcome<> isInterface(Call call, Class& klass, jboolean& result);
//   const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
//     fill<isInterface, kStartOrLive>(table.IsInterface);
//   });
//
// The adapter checks the environment, the phase, the capability and the arguments, and gives the error that the
// specification names for each. The function's first parameter is a Call if it needs a Running thread, or else an
// Environment&. The others may be:
//
//   Class&, Field&      from a jclass or a jfieldID     Handle              from any reference, which may be null
//   Method&             the body that a jmethodID means  Existing            from a reference that must not be null
//   T&                  from a T* that must not be null  std::string_view    from a char* that must not be null
//
// Handles that the function makes stay in the agent's frame as local references. So it releases those that are not
// results with a HandleScope.
#pragma once

#include "runtime/library/native_entry.h"
#include "runtime/service/jvmti/agent_memory.h"
#include "runtime/service/jvmti/environment.h"
#include "runtime/service/jvmti/method_ids.h"

namespace moka::jvmti {

// The capabilities that the VM has to give.
struct Offers {
  Capabilities always = 0;
  Capabilities onlyOnLoad = 0;  // Afterwards only if some agent has had it since then.
  Capabilities toOneAgent = 0;  // Those of the other two that only one environment may have at a time.
};

// It is writable, because profilers replace some of its entries.
struct FunctionTable : jvmtiInterface_1_ {
  Offers offers;

  template <typename... Each>
  void offer(Each... each) {
    offers.always |= (bitOf(each) | ...);
  }
  template <typename... Each>
  void offerOnLoad(Each... each) {
    offers.onlyOnLoad |= (bitOf(each) | ...);
  }
};

// The first agent is about to get its environment. This is also the time to start listening to the VM's events, so
// that a program without agents pays nothing for them. The VM may be running already.
inline constinit Event<FunctionTable&> tableIsBeingFilled;

// An entry that no file fills returns JVMTI_ERROR_NOT_AVAILABLE.
FunctionTable& functionTable();

struct Call {
  Environment& env;
  Thread& self;
};

struct Existing : Handle {
  using Handle::Handle;
};

// The sets of phases in which a function may be called.
constexpr int setOf(jvmtiPhase one) { return 1 << one; }
inline constexpr int kOnLoad = setOf(JVMTI_PHASE_ONLOAD);
inline constexpr int kLive = setOf(JVMTI_PHASE_LIVE);
inline constexpr int kOnLoadOrLive = kOnLoad | kLive;
inline constexpr int kStartOrLive = setOf(JVMTI_PHASE_START) | kLive;
inline constexpr int kAnyPhase = ~0;

// The class of a mirror, or null if the object is none.
inline Class* classOrNull(Handle object) {
  return object && object->klass()->kind == ClassKind::Mirror ? classOfMirror(object.get()) : nullptr;
}

template <typename Parameter, typename C>
jvmtiError checkArgument(C value) {
  if constexpr (std::is_same_v<Parameter, Class&>) {
    return classOrNull(jni::handleOf(value)) != nullptr ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_CLASS;
  } else if constexpr (std::is_same_v<Parameter, Method&>) {
    return isValid(value) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_METHODID;
  } else if constexpr (std::is_same_v<Parameter, Field&>) {
    return value != nullptr ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_FIELDID;
  } else if constexpr (std::is_same_v<Parameter, Existing>) {
    return jni::handleOf(value) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_OBJECT;
  } else if constexpr (std::is_reference_v<Parameter> || std::is_same_v<Parameter, std::string_view>) {
    return value != nullptr ? JVMTI_ERROR_NONE : JVMTI_ERROR_NULL_POINTER;
  } else {
    return JVMTI_ERROR_NONE;
  }
}

// Checks the arguments against each other. A field always comes after the class that it is asked of.
template <typename... Args>
jvmtiError checkTogether(Args... /*args*/) {
  return JVMTI_ERROR_NONE;
}

template <typename... Rest>
jvmtiError checkTogether(jclass mirror, jfieldID id, Rest... /*rest*/) {
  Class& klass = *classOrNull(jni::handleOf(mirror));
  Field& field = *reinterpret_cast<Field*>(id);
  if (klass.isPrimitive()) return JVMTI_ERROR_INVALID_CLASS;
  return field.isStatic() || klass.isSubtypeOf(field.holder) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_FIELDID;
}

template <typename Parameter, typename C>
Parameter convertArgument(C value) {
  if constexpr (std::is_same_v<Parameter, Class&>) {
    return *classOrNull(jni::handleOf(value));
  } else if constexpr (std::is_same_v<Parameter, Method&>) {
    return bodyOf(value);
  } else if constexpr (std::is_same_v<Parameter, Field&>) {
    return *reinterpret_cast<Field*>(value);
  } else if constexpr (std::is_base_of_v<Handle, Parameter>) {
    return Parameter(jni::handleOf(value).slot());
  } else if constexpr (std::is_reference_v<Parameter>) {
    return *value;
  } else {
    return value;
  }
}

// Keeps the objects of weak references alive for the time of one call. A HandleScope would also release its results.
class HeldArguments {
 public:
  explicit HeldArguments(Thread& self) : handles_(self.handles), floor_(self.handles.top) {}
  ~HeldArguments() {
    for (Object** slot : slots_) handles_.clear(slot, floor_);
  }
  HeldArguments(const HeldArguments&) = delete;
  HeldArguments& operator=(const HeldArguments&) = delete;

  template <typename C>
  C hold(C argument) {
    if constexpr (std::is_convertible_v<C, jobject>) {
      if (jni::isWeak(argument)) return reinterpret_cast<C>(slots_.emplace_back(jni::strengthen(argument)));
    }
    return argument;
  }

 private:
  HandleArea& handles_;
  Object** floor_;
  std::vector<Object**> slots_;
};

template <auto Function, int kPhases, Capability kNeeded>
struct Adapter;

template <typename First, typename... Parameters, Outcome<> (*Function)(First, Parameters...), int kPhases,
          Capability kNeeded>
struct Adapter<Function, kPhases, kNeeded> {
  template <typename... Args>
  static jvmtiError call(jvmtiEnv* cEnv, Args... args) {
    auto* env = reinterpret_cast<Environment*>(cEnv);
    if (env == nullptr || env->isDisposed) return JVMTI_ERROR_INVALID_ENVIRONMENT;
    if ((setOf(env->ownPhase()) & kPhases) == 0) return JVMTI_ERROR_WRONG_PHASE;
    if (!env->has(kNeeded)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
    if constexpr (std::is_same_v<First, Call>) {
      Thread* self = Thread::current();
      if (self == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
      RunningScope running(*self);
      HeldArguments held(*self);
      return checkAndCall(Call{*env, *self}, held.hold(args)...);
    } else {
      return checkAndCall(*env, args...);
    }
  }

  template <typename... Args>
  static jvmtiError checkAndCall(First first, Args... args) {
    for (jvmtiError error : {JVMTI_ERROR_NONE, checkArgument<Parameters>(args)...}) {
      if (error != JVMTI_ERROR_NONE) return error;
    }
    if (jvmtiError error = checkTogether(args...); error != JVMTI_ERROR_NONE) return error;
    Outcome<> outcome = Function(first, convertArgument<Parameters>(args)...);
    return outcome ? JVMTI_ERROR_NONE : outcome.error();
  }
};

// Fills one entry of the table, whose C signature it keeps.
template <auto Function, int kPhases = kLive, Capability kNeeded = Capability::None, typename... Args>
void fill(jvmtiError (*&entry)(jvmtiEnv*, Args...)) {
  entry = Adapter<Function, kPhases, kNeeded>::template call<Args...>;
}

// A new local reference of the type that C expects, such as jclass. It is null for null.
template <typename C = jobject, typename T>
C localReference(Thread& self, T object) {
  return static_cast<C>(jni::newLocalReference(self, jni::objectOf(object)));
}

// For a function that runs Java code. It sets aside the exception that the agent has pending, if any, and afterwards
// drops whatever that code threw.
class KeepPendingException {
 public:
  explicit KeepPendingException(Thread& self) : self_(self), handles_(self), exception_(self.takeException()) {}
  ~KeepPendingException() { self_.pendingException = exception_.get(); }
  KeepPendingException(const KeepPendingException&) = delete;
  KeepPendingException& operator=(const KeepPendingException&) = delete;

 private:
  Thread& self_;
  HandleScope handles_;  // So it also releases the handles that are made meanwhile.
  Handle exception_;
};

}  // namespace moka::jvmti
