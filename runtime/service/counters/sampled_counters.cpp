#include "runtime/service/counters/sampled_counters.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/base/counters.h"
#include "runtime/library/library.h"
#include "runtime/link/unloading.h"
#include "runtime/object/heap_history.h"
#include "runtime/service/management/management.h"
#include "runtime/thread/thread_list.h"

namespace moka::counters {
namespace {

using perf_data::Units;
using perf_data::Variability;

constexpr size_t kLongestText = 1024;
constexpr size_t kCapabilityCount = 64;

// The properties that tools read without attaching.
constexpr const char* kJavaProperties[] = {"java.class.path", "java.home",      "java.library.path",
                                           "java.vm.info",    "java.vm.name",   "java.vm.specification.version",
                                           "java.vm.vendor",  "java.vm.version"};

void addConstant(std::string_view name, std::string_view text) {
  text = text.substr(0, kLongestText);
  if (char* bytes = perf_data::addText(name, Variability::Constant, text.size() + 1)) text.copy(bytes, text.size());
}

std::string_view property(const std::string& name) {
  auto found = library::settings().properties.find(name);
  return found != library::settings().properties.end() ? found->second : std::string_view();
}

void store(int64_t* counter, uint64_t value) {
  if (counter != nullptr) std::atomic_ref(*counter).store(static_cast<int64_t>(value), std::memory_order_relaxed);
}

}  // namespace

void addDescriptions() {
  for (const char* name : kJavaProperties) addConstant(std::string("java.property.") + name, property(name));
  std::string_view vmVersion = property("java.vm.version");
  addConstant("java.property.java.version", vmVersion.substr(0, vmVersion.find('+')));
  addConstant("sun.rt.javaCommand", property("sun.java.command"));
  addConstant("java.rt.vmArgs", fmt::format("{}", fmt::join(library::settings().vmArguments, " ")));
  addConstant("java.rt.vmFlags", "");
  // A digit for each capability. The first says whether a tool may attach.
  std::string capabilities(kCapabilityCount, '0');
  capabilities[0] = flags::DisableAttachMechanism ? '0' : '1';
  addConstant("sun.rt.jvmCapabilities", capabilities);
}

void SampledCounters::set(std::string_view group, std::string_view name, Units units, uint64_t value) {
  if (next_ == values_.size()) {
    values_.push_back(perf_data::addNumber(fmt::format("{}.{}", group, name), Variability::Variable, units));
  }
  store(values_[next_++], value);
}

void SampledCounters::sampleClock() {
  if (ticks_ == nullptr) ticks_ = perf_data::addNumber("sun.os.hrt.ticks", Variability::Monotonic, Units::Ticks);
  store(ticks_, log::uptimeNanos());
}

// By CollectionKind.
constexpr std::string_view kCollectorGroups[] = {"sun.gc.collector.0", "sun.gc.collector.1", "sun.gc.collector.2"};

void SampledCounters::sampleVm() {
  if (values_.empty()) {
    addConstant("sun.gc.generation.0.name", "new");
    addConstant("sun.gc.generation.0.space.0.name", "eden");
    addConstant("sun.gc.generation.0.space.1.name", "s0");
    addConstant("sun.gc.generation.0.space.2.name", "s1");
    addConstant("sun.gc.generation.1.name", "old");
    addConstant("sun.gc.generation.1.space.0.name", "old");
    for (int kind = 0; const auto& manager : collector->description().managers)
      addConstant(fmt::format("{}.name", kCollectorGroups[kind++]), manager.name);
  }
  next_ = 0;
  sampleThreads();
  sampleClasses();
  sampleHeap();
  sampleCollectors();
}

void SampledCounters::sampleThreads() {
  const ThreadList& list = ThreadList::instance();
  auto isJavaDaemon = [](Thread* thread) { return thread->isDaemon && thread->internalName.empty(); };
  set("java.threads", "started", Units::Events, list.started);
  set("java.threads", "live", Units::None, list.live);
  set("java.threads", "livePeak", Units::None, list.peak);
  set("java.threads", "daemon", Units::None, std::ranges::count_if(list.threads, isJavaDaemon));
  set("java.ci", "totalTime", Units::Ticks, library::management::compilerNanos(list.threads));
  set("sun.rt", "applicationTime", Units::Ticks, log::uptimeNanos() - safepointNanos.get());
}

// Tools add the classes from a shared archive to the others, and Moka has no such archive.
void SampledCounters::sampleClasses() {
  set("java.cls", "loadedClasses", Units::Events, ClassGroup::addedClassCount());
  set("java.cls", "unloadedClasses", Units::Events, unloadedClassCount());
  set("java.cls", "sharedLoadedClasses", Units::Events, 0);
  set("java.cls", "sharedUnloadedClasses", Units::Events, 0);
  set("sun.cls", "loadedBytes", Units::Bytes, Arena::totalBytes() + unloadedBytes.get());
  set("sun.cls", "sharedLoadedBytes", Units::Bytes, 0);
  set("sun.cls", "sharedUnloadedBytes", Units::Bytes, 0);
  set("sun.cls", "time", Units::Ticks, classLoadingNanos.get() + verificationNanos.get());
}

void SampledCounters::sampleCapacity(std::string_view group, const HeapUsage& usage) {
  set(group, "minCapacity", Units::Bytes, std::min(usage.initial, usage.committed));
  set(group, "capacity", Units::Bytes, usage.committed);
  set(group, "maxCapacity", Units::Bytes, usage.max);
}

void SampledCounters::sampleSpace(std::string_view group, const HeapUsage& usage) {
  sampleCapacity(group, usage);
  set(group, "initCapacity", Units::Bytes, usage.initial);
  set(group, "used", Units::Bytes, usage.used);
}

void SampledCounters::sampleHeap() {
  auto [eden, survivor, old] = collector->description().byRole(collector->pools());
  HeapUsage survivors[2] = {survivor, survivor};
  survivors[collector->count(CollectionKind::Young).collections % 2 == 0 ? 1 : 0].used =
      0;  // They take turns at being empty.
  set("sun.gc.generation.0", "spaces", Units::None, 3);
  sampleCapacity("sun.gc.generation.0", {.initial = eden.initial + 2 * survivor.initial,
                                         .used = eden.used + survivor.used,
                                         .committed = eden.committed + 2 * survivor.committed,
                                         .max = eden.max + 2 * survivor.max});
  sampleSpace("sun.gc.generation.0.space.0", eden);
  sampleSpace("sun.gc.generation.0.space.1", survivors[0]);
  sampleSpace("sun.gc.generation.0.space.2", survivors[1]);
  set("sun.gc.generation.1", "spaces", Units::None, 1);
  sampleCapacity("sun.gc.generation.1", old);
  sampleSpace("sun.gc.generation.1.space.0", old);

  size_t metadata = Arena::totalBytes();
  size_t metadataLimit = flags::MaxMetaspaceSize != 0 ? flags::MaxMetaspaceSize : kLowMemoryEnd;
  sampleSpace("sun.gc.metaspace", {0, metadata, metadata, std::max(metadata, metadataLimit)});
  sampleSpace("sun.gc.compressedclassspace", {});  // Classes have no space of their own.
}

void SampledCounters::sampleCollectors() {
  size_t kinds = collector->description().managers.size();
  for (size_t index = 0; index < kinds; index++) {
    std::string_view group = kCollectorGroups[index];
    auto kind = static_cast<CollectionKind>(index);
    set(group, "invocations", Units::Events, collector->count(kind).collections);
    set(group, "time", Units::Ticks, collector->count(kind).nanoseconds);
    set(group, "lastEntryTime", Units::Ticks, heap_history::last(kind).startNanos);
    set(group, "lastExitTime", Units::Ticks, heap_history::last(kind).endNanos);
  }
  TenuringPolicy policy = collector->tenuringPolicy();
  set("sun.gc.policy", "collectors", Units::None, kinds);
  set("sun.gc.policy", "generations", Units::None, 2);
  set("sun.gc.policy", "tenuringThreshold", Units::None, policy.age);
  set("sun.gc.policy", "maxTenuringThreshold", Units::None, flags::MaxTenuringThreshold);
  set("sun.gc.policy", "desiredSurvivorSize", Units::Bytes, policy.desiredSurvivorBytes);
}

}  // namespace moka::counters
