// The events by which a profiler learns what lies at each address of generated code. They arise on compilers' threads,
// in collections and under locks, so the service thread sends them.
#include "runtime/code/code_events.h"

#include <deque>
#include <memory>

#include "runtime/object/class_group.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/service/jvmti/service_thread.h"

namespace moka::jvmti {
namespace {

constexpr jvmtiEvent kLoad = JVMTI_EVENT_COMPILED_METHOD_LOAD;
constexpr jvmtiEvent kUnload = JVMTI_EVENT_COMPILED_METHOD_UNLOAD;
constexpr jvmtiEvent kStub = JVMTI_EVENT_DYNAMIC_CODE_GENERATED;

// The same id for loading and unloading, even if the class is redefined in between.
jmethodID idOfCode(const CompiledMethod& code) { return jni::toId(code.method->identity()); }

// What CompiledMethodLoad says of some code. The code may be freed before the event is sent, but its method stays
// loaded.
class LoadedCode {
 public:
  explicit LoadedCode(const CompiledMethod& code)
      : pin_(*code.method->holder->group), method_(idOfCode(code)), start_(code.image.start), bytes_(code.image.size) {
    for (const ReturnPoint& site : code.image.sites) {
      if (site.scope == Scope::kNone) continue;
      const Scope* outermost = &code.image.scopes[site.scope];
      while (outermost->caller != Scope::kNone) outermost = &code.image.scopes[outermost->caller];
      locations_.push_back({start_ + site.returnOffset, std::max(outermost->bci, 0)});
    }
  }

  void postTo(Environment& env, Thread& self) const {
    jvmti::postTo<jvmtiEventCompiledMethodLoad>(env, self, kLoad, method_, static_cast<jint>(bytes_), start_,
                                                static_cast<jint>(locations_.size()), locations_.data(), nullptr);
  }

 private:
  GroupPin pin_;
  jmethodID method_;
  const uint8_t* start_;
  uint32_t bytes_;
  std::vector<jvmtiAddrLocationMap> locations_;
};

void postStubTo(Environment& env, Thread& self, const GeneratedStub& stub) {
  postTo<jvmtiEventDynamicCodeGenerated>(env, self, kStub, stub.name.c_str(), stub.start,
                                         static_cast<jint>(stub.bytes));
}

void queueLoad(Thread& /*compiler*/, const CompilationReport& report) {
  if (report.code == nullptr || !isWanted(kLoad)) return;
  runOnServiceThread([code = std::make_shared<LoadedCode>(*report.code)](Thread& self) {
    for (Environment* env = Environment::first(); env != nullptr; env = env->next) code->postTo(*env, self);
  });
}

void queueUnload(const WorldStopped& /*world*/, const CompiledMethod& code) {
  if (!isWanted(kUnload)) return;
  runOnServiceThread([method = idOfCode(code), start = code.image.start](Thread& self) {
    post<jvmtiEventCompiledMethodUnload>(self, kUnload, method, start);
  });
}

void queueStub(const GeneratedStub& stub) {
  if (!isWanted(kStub) || phase != JVMTI_PHASE_LIVE) return;
  runOnServiceThread([stub](Thread& self) {
    for (Environment* env = Environment::first(); env != nullptr; env = env->next) postStubTo(*env, self, stub);
  });
}

// The interpreter and the first stubs are older than any agent.
void queueEarlyStubs(Thread& /*self*/) {
  for (const GeneratedStub& stub : stubsSoFar()) queueStub(stub);
}

void replay(Call call, jvmtiEvent event) {
  if (event == kStub) {
    for (const GeneratedStub& stub : stubsSoFar()) postStubTo(call.env, call.self, stub);
    return;
  }
  std::deque<LoadedCode> codes;
  {
    StopTheWorld world(call.self);
    for (const CompiledMethod* code : installedCode(world)) codes.emplace_back(*code);
  }
  for (const LoadedCode& code : codes) code.postTo(call.env, call.self);
}

void followWantedEvents(Thread* thread) {
  if (thread != nullptr) return;
  // As on HotSpot, this event is how a profiler asks for exact positions in its samples.
  if (isWanted(kLoad)) CodePositions::areWanted = true;
  if (isWanted(kLoad) || isWanted(kUnload) || isWanted(kStub)) needServiceThread();
}

const Subscription kListen(tableIsBeingFilled, [](FunctionTable& table) {
  table.offer(Capability::CompiledMethodLoadEvents);
  events::compilationEnded.listen(queueLoad);
  events::codeIsBeingFreed.listen(queueUnload);
  events::stubGenerated.listen(queueStub);
  events::started.listen(queueEarlyStubs);
  replayRequested.listen(replay);
  wantedEventsChanged.listen(followWantedEvents);
});

}  // namespace
}  // namespace moka::jvmti
