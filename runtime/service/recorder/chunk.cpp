#include "runtime/service/recorder/chunk.h"

#include <chrono>

#include "runtime/base/log.h"
#include "runtime/link/loader.h"
#include "runtime/link/modules.h"
#include "runtime/object/heap.h"
#include "runtime/object/java_thread.h"
#include "runtime/object/well_known.h"

namespace moka::recorder {
namespace {

constexpr size_t kHeaderBytes = 68;

// A reader takes a key that the previous chunk had to mean the same, so no key is used twice.
std::atomic<uint64_t> lastKey = 0;

constexpr std::string_view kFrameTypes[] = {"Interpreted", "JIT compiled", "Inlined", "Native"};

Object* referenceField(Object* object, Class* holder, std::string_view name) {
  return heap::load(object, holder->findField(name)->offset);
}

std::string textOrEmpty(Object* string) { return string != nullptr ? toUtf8(string) : ""; }

int64_t epochNanos() { return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

}  // namespace

Chunk::Chunk() : startNanos_(log::uptimeNanos()) {}

template <typename Keys, typename Value, typename Describe>
void Chunk::writeKey(Encoder& out, Keys& keys, const Value& value, Describe describe) {
  Key& known = keys[value];
  if (known == 0) describe(known = ++lastKey);  // The key is listed first, because a class and its loader form a cycle.
  out.number(known);
}

template <typename... Values>
void Chunk::addConstant(Type type, Key key, const Values&... values) {
  Encoder entry;
  entry.number(key);
  writeFields(entry, type, values...);
  Pool& pool = pools_[type];
  pool.count++;
  pool.entries.append(entry);
  constantBytes_ += entry.size();
}

void Chunk::write(Encoder& out, Type type, std::string_view text) {
  if (text.empty()) return type == Type::String ? out.nullText() : out.number(0);
  if (type == Type::String) return out.text(text);
  writeKey(out, textKeys_, static_cast<char>(type) + std::string(text), [&](Key key) { addConstant(type, key, text); });
}

void Chunk::write(Encoder& out, Type type, HeapSpace space) {
  writeFields(out, type, 0, space.committed, space.committed, space.reserved, space.reserved);
}

Chunk::Key Chunk::keyOfGroup(Object* group) {
  std::vector<std::string> names;
  for (; group != nullptr; group = referenceField(group, classes.ThreadGroup, "parent")) {
    names.push_back(textOrEmpty(referenceField(group, classes.ThreadGroup, "name")));
  }
  Key parent = 0;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    Key& key = groupKeys_[{parent, *name}];
    if (key == 0) addConstant(Type::ThreadGroup, key = ++lastKey, parent, *name);
    parent = key;
  }
  return parent;
}

// Another thread than the caller may be ending, so its java.lang.Thread is read only once.
void Chunk::write(Encoder& out, Type type, Thread* thread) {
  Object* object = thread != nullptr ? std::atomic_ref(thread->javaThread).load() : nullptr;
  if (thread == nullptr || (object == nullptr && thread != Thread::current())) return out.number(0);
  writeKey(out, threadKeys_, thread->listing.serial, [&](Key key) {
    if (object == nullptr) return addConstant(type, key, thread->internalName, thread->os.id, nullptr, 0, nullptr);
    std::string name = textOrEmpty(heap::load(object, offsets.Thread_name));
    Key group = keyOfGroup(java_thread::group(object));
    addConstant(type, key, name, thread->os.id, name, object->at<int64_t>(offsets.Thread_tid), group);
  });
}

void Chunk::write(Encoder& out, Type type, Class* klass) {
  if (klass == nullptr) return out.number(0);
  writeKey(out, metadataKeys_, klass, [&](Key key) {
    addConstant(type, key, klass->loader, klass->name, klass->package, klass->modifiers, klass->isHidden);
  });
}

void Chunk::write(Encoder& out, Type type, Loader* loader) {
  writeKey(out, metadataKeys_, loader, [&](Key key) {
    if (loader->isBoot()) return addConstant(type, key, nullptr, "bootstrap");
    Object* object = loader->object().get();
    addConstant(type, key, object->klass(), textOrEmpty(referenceField(object, classes.ClassLoader, "name")));
  });
}

void Chunk::write(Encoder& out, Type type, Package* package) {
  if (package->name.empty()) return out.number(0);
  writeKey(out, metadataKeys_, package, [&](Key key) {
    addConstant(type, key, package->name, package->module, package->exportedToAll || !package->module->isNamed());
  });
}

void Chunk::write(Encoder& out, Type type, Module* module) {
  writeKey(out, metadataKeys_, module,
           [&](Key key) { addConstant(type, key, module->name, module->version, module->location, module->loader); });
}

void Chunk::write(Encoder& out, Type type, Method* method) {
  writeKey(out, metadataKeys_, &method->identity(), [&](Key key) {
    bool isHidden = method->has(Trait::Hidden) || method->holder->isHidden;
    addConstant(type, key, method->holder.get(), method->name, method->descriptor, method->flags, isHidden);
  });
}

void Chunk::write(Encoder& out, Type type, const StackSample& stack) {
  std::span<const StackSample::Frame> frames = stack.frames();
  if (frames.empty()) return out.number(0);
  std::string bytes(reinterpret_cast<const char*>(frames.data()), frames.size_bytes());
  writeKey(out, stackKeys_, bytes, [&](Key key) { addConstant(type, key, frames.back().isCutOff, frames); });
}

void Chunk::write(Encoder& out, Type type, std::span<const StackSample::Frame> frames) {
  out.number(frames.size());
  for (const StackSample::Frame& frame : frames) {
    int line = std::max(frame.method->lineAt(frame.bci), -1);
    writeFields(out, type, frame.method.get(), line, frame.bci, kFrameTypes[static_cast<int>(frame.type)]);
  }
}

void Chunk::forgetMetadata() {
  metadataKeys_.clear();
  stackKeys_.clear();
}

Encoder Chunk::constantsRecord() const {
  Encoder record;
  record.number(static_cast<uint64_t>(Type::ConstantsRecord));
  record.number(startNanos_);
  record.number(0);  // Its duration.
  record.number(0);  // The distance to the previous such record, of which there is none.
  record.byte(1);    // It completes the events before it.
  record.number(pools_.size());
  for (const auto& [type, pool] : pools_) {
    record.number(static_cast<uint64_t>(type));
    record.number(pool.count);
    record.append(pool.entries);
  }
  return record;
}

std::string Chunk::finish() && {
  constexpr uint64_t kMajorVersion = 2, kMinorVersion = 1, kTicksPerSecond = 1'000'000'000, kHasShortNumbers = 1;
  static const int64_t kEpochNanosAtStart = epochNanos() - log::uptimeNanos();
  int64_t now = log::uptimeNanos();
  Encoder& body = events_;
  if (lostBytes_ != 0) writeEvent(Type::DataLoss, now, lostBytes_, lostBytes_);
  size_t constantsOffset = kHeaderBytes + body.size();
  body.appendRecord(constantsRecord());
  size_t descriptionOffset = kHeaderBytes + body.size();
  body.appendRecord(descriptionRecord());

  Encoder chunk;
  for (char letter : {'F', 'L', 'R', '\0'}) chunk.byte(letter);
  chunk.bigEndian(kMajorVersion, 2);
  chunk.bigEndian(kMinorVersion, 2);
  for (size_t offset : {kHeaderBytes + body.size(), constantsOffset, descriptionOffset}) chunk.bigEndian(offset, 8);
  for (int64_t time : {kEpochNanosAtStart + startNanos_, now - startNanos_, startNanos_}) chunk.bigEndian(time, 8);
  chunk.bigEndian(kTicksPerSecond, 8);
  chunk.bigEndian(kHasShortNumbers, 4);
  chunk.append(body);
  return std::move(chunk).take();
}

}  // namespace moka::recorder
