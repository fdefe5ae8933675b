// An object's id is its address, and a class's is that of its mirror. Analysers expect the records of one kind to be
// together, in this order: names, loaded classes, frames and traces, and then in segments classes, objects and roots.
#include "runtime/service/heap_dump/hprof_records.h"

#include <fmt/core.h>

#include <chrono>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/stack_chunk.h"
#include "runtime/exec/debugging/virtual_frames.h"
#include "runtime/link/loader.h"
#include "runtime/object/well_known.h"
#include "runtime/service/heap_dump/object_records.h"
#include "runtime/service/heap_walk/heap_walk.h"
#include "runtime/thread/threads.h"

namespace moka::heap_dump {
namespace {

using heap_walk::Root;
using heap_walk::RootKind;

constexpr size_t kId = HprofWriter::kIdBytes;
constexpr int32_t kNativeLine = -3;
constexpr std::string_view kConstantsName = "<resolved_references>";

struct StackFrame {
  Method* method;
  int bci;
};

struct ThreadStack {
  Object* thread;
  std::vector<StackFrame> frames;
  int32_t addedFrames;  // At the top, beyond those that the thread really has.
};

// A reference that a class keeps alive, and that the format has no place for. It is shown as a static field.
struct ExtraStatic {
  uint64_t name;
  const void* value;
};

std::string_view sourceFileOf(const Method& method) {
  Bytes source = method.version->attribute("SourceFile");
  return source.empty() ? "Unknown Source" : method.pool().utf8(readU2(source.data()));
}

class Dumper {
 public:
  Dumper(const WorldStopped& world, HprofWriter& out) : world_(world), out_(out), objects_(out, classSerials_) {}

  size_t run(Thread* outOfMemory) {
    findClasses();
    findStacks(outOfMemory);
    writeHeader();
    writeNames();
    writeLoadedClasses();
    writeStacks();
    for (Class* klass : classes_) writeClass(*klass);
    for (ClassGroup* group : ClassGroup::all(world_)) writeConstants(*group);
    heap_walk::forEachObject(world_, [this](Object* object) { objects_.write(object); });
    writeRoots();
    out_.beginRecord(Tag::End, 0);
    return objects_.shortenedArrays();
  }

 private:
  void findClasses() {
    for (ClassGroup* group : ClassGroup::all(world_)) {
      for (Class* klass : group->classes(world_)) {
        if (klass->isPrimitive()) continue;
        classes_.push_back(klass);
        classSerials_[klass] = classes_.size();
        keeperOfConstants_.emplace(group, klass);
      }
    }
    for (const Field& field : classes.Class->fields) {
      // A class's record has places of its own for these three.
      bool hasPlace = field.name == "classLoader" || field.name == "signers" || field.name == "protectionDomain";
      if (field.isStatic() || field.type != BasicType::Reference || hasPlace) continue;
      mirrorFields_.emplace_back(fmt::format("<{}>", field.name), field.offset);
    }
  }

  // Analysers find the thread that ran out of memory by the error's constructor at the top of its stack.
  void findStacks(Thread* outOfMemory) {
    Class* error = Loader::boot().findLoaded("java/lang/OutOfMemoryError");
    for (Thread* thread : threads::all(world_)) {
      if (thread->javaThread == nullptr) continue;
      Object* mounted = debugging::mountedOn(*thread);
      std::vector<StackFrame> added;
      if (thread == outOfMemory && error != nullptr) added.push_back({requiredMethod(error, "<init>", "()V"), 0});
      addStack(mounted != nullptr ? mounted : thread->javaThread, JavaFrames::ofCurrentThread(*thread), added);
      if (mounted != nullptr) addStack(thread->javaThread, debugging::platformFramesOf(*thread));
    }
    unmounted_ = heap_walk::findUnmountedThreads(world_);
    for (FrozenFrames frozen; Object * thread : unmounted_) {
      frozen.read(debugging::frozenFramesOf(thread));
      addStack(thread, JavaFrames(frozen.top()));
    }
  }

  void addStack(Object* thread, JavaFrames walk, std::vector<StackFrame> frames = {}) {
    auto added = static_cast<int32_t>(frames.size());
    for (; !walk.atEnd(); walk.next()) frames.push_back({walk.method(), walk.bci()});
    stacks_.push_back({thread, std::move(frames), added});
    threadSerials_[thread] = stacks_.size();
  }

  void writeHeader() {
    auto now = std::chrono::system_clock::now().time_since_epoch();
    out_.putBytes("JAVA PROFILE 1.0.2");  // With its zero byte.
    out_.u4(kId);
    out_.u8(std::chrono::duration_cast<std::chrono::milliseconds>(now).count());
  }

  void writeName(std::string_view name) {
    if (!nameIds_.emplace(name, nameIds_.size() + 1).second) return;
    out_.beginRecord(Tag::Name, kId + name.size());
    out_.u8(nameIds_.size());
    out_.putBytes(name);
  }

  void writeNames() {
    writeName(kConstantsName);
    for (const auto& [name, offset] : mirrorFields_) writeName(name);
    for (Class* klass : classes_) {
      writeName(klass->name);
      for (const Field& field : klass->fields) writeName(field.name);
    }
    for (const ThreadStack& stack : stacks_) {
      for (auto [method, bci] : stack.frames) {
        for (std::string_view name : {method->name, method->descriptor, sourceFileOf(*method)}) writeName(name);
      }
    }
  }

  void writeLoadedClasses() {
    for (Class* klass : classes_) {
      out_.beginRecord(Tag::LoadedClass, 4 + kId + 4 + kId);
      out_.u4(classSerials_[klass]);
      out_.id(klass->mirror().get());
      out_.u4(kEmptyTrace);
      out_.u8(nameIds_.at(klass->name));
    }
  }

  void writeFrame(uint64_t id, StackFrame frame) {
    Method& method = *frame.method;
    out_.beginRecord(Tag::Frame, 4 * kId + 4 + 4);
    out_.u8(id);
    for (std::string_view name : {method.name, method.descriptor, sourceFileOf(method)}) {
      out_.u8(nameIds_.at(name));
    }
    out_.u4(classSerials_[method.holder]);
    out_.u4(method.isNative() ? kNativeLine : method.lineAt(frame.bci));
  }

  // The frames of a trace have consecutive ids. Thread n has the trace kEmptyTrace + n.
  void writeTrace(uint32_t threadSerial, uint64_t firstFrame, size_t frameCount) {
    out_.beginRecord(Tag::Trace, 4 + 4 + 4 + frameCount * kId);
    out_.u4(kEmptyTrace + threadSerial);
    out_.u4(threadSerial);
    out_.u4(frameCount);
    for (size_t i = 0; i < frameCount; i++) out_.u8(firstFrame + i);
  }

  void writeStacks() {
    writeTrace(0, 0, 0);
    uint64_t nextFrame = 1;
    for (const ThreadStack& stack : stacks_) {
      for (StackFrame frame : stack.frames) writeFrame(nextFrame++, frame);
      writeTrace(threadSerials_[stack.thread], nextFrame - stack.frames.size(), stack.frames.size());
    }
  }

  // The fields of the mirror itself, such as its ClassValues, and for one class of each group the group's constants.
  // Without them an analyser would take what they hold for garbage.
  std::vector<ExtraStatic> extraStaticsOf(Class& klass) {
    std::vector<ExtraStatic> extras;
    if (keeperOfConstants_[klass.group] == &klass) extras.push_back({nameIds_.at(kConstantsName), klass.group});
    for (const auto& [name, offset] : mirrorFields_) {
      if (Object* value = heap::load(klass.mirror().get(), offset)) extras.push_back({nameIds_.at(name), value});
    }
    extras.resize(std::min(extras.size(), UINT16_MAX - std::min<size_t>(klass.fields.size(), UINT16_MAX)));
    return extras;
  }

  void writeClass(Class& klass) {
    std::vector<ExtraStatic> extras = extraStaticsOf(klass);
    std::vector<const Field*> statics;
    std::vector<const Field*> instanceFields;
    size_t bytes = kId + 4 + 6 * kId + 4 + 2 + 2 + 2 + extras.size() * (kId + 1 + kId);
    for (const Field& field : klass.fields) {
      if (field.isInjected) continue;
      (field.isStatic() ? statics : instanceFields).push_back(&field);
      bytes += kId + 1 + (field.isStatic() ? dumpedSize(field.type) : 0);
    }

    Object* mirror = klass.mirror().get();
    out_.beginHeapRecord(HeapTag::Class, bytes);
    out_.id(mirror);
    out_.u4(kEmptyTrace);
    out_.id(klass.super != nullptr ? klass.super->mirror().get() : nullptr);
    for (int32_t offset : {offsets.Class_classLoader, offsets.Class_signers, offsets.Class_protectionDomain}) {
      out_.id(heap::load(mirror, offset));
    }
    out_.id(nullptr);  // Two reserved ids.
    out_.id(nullptr);
    out_.u4(objects_.layoutOf(&klass).bytes);
    out_.u2(0);  // The entries of the constant pool, which analysers ignore.
    out_.u2(statics.size() + extras.size());
    for (const Field* field : statics) {
      writeNameAndType(nameIds_.at(field->name), field->type);
      objects_.writeValue(mirror, {field->offset, field->type});
    }
    for (ExtraStatic extra : extras) {
      writeNameAndType(extra.name, BasicType::Reference);
      out_.id(extra.value);
    }
    out_.u2(instanceFields.size());
    for (const Field* field : instanceFields) writeNameAndType(nameIds_.at(field->name), field->type);
  }

  void writeNameAndType(uint64_t name, BasicType type) {
    out_.u8(name);
    out_.u1(typeCodeOf(type));
  }

  // Shows a group's roots, with those of its classes' later versions, as an Object[] whose id is the group's address.
  void writeConstants(ClassGroup& group) {
    struct Gatherer final : RootVisitor {
      void visit(Object** slot) override { objects.push_back(*slot); }
      std::vector<Object*> objects;
    } roots;
    if (!keeperOfConstants_.contains(&group)) return;
    group.roots.visit(world_, roots);
    for (ClassGroup* version : group.versionGroups) version->roots.visit(world_, roots);
    objects_.beginReferenceArray(&group, classes.ObjectArray, roots.objects.size());
    for (Object* object : roots.objects) out_.id(object);
  }

  void beginRoot(HeapTag tag, const Root& root, size_t furtherBytes) {
    out_.beginHeapRecord(tag, kId + furtherBytes);
    out_.id(root.object);
  }

  void writeRootOfThread(HeapTag tag, const Root& root) {
    uint32_t serial = threadSerials_[root.thread];
    beginRoot(tag, root, 4 + 4);
    out_.u4(serial);
    if (tag == HeapTag::ThreadRoot) return out_.u4(kEmptyTrace + serial);
    out_.u4(root.depth < 0 ? -1 : root.depth + stacks_[serial - 1].addedFrames);
  }

  void writeRoots() {
    for (const Root& root : heap_walk::findRoots(world_, unmounted_)) {
      switch (root.kind) {
        case RootKind::Thread: writeRootOfThread(HeapTag::ThreadRoot, root); break;
        case RootKind::Frame: writeRootOfThread(HeapTag::FrameRoot, root); break;
        case RootKind::JniLocal: writeRootOfThread(HeapTag::JniLocalRoot, root); break;
        case RootKind::Monitor: beginRoot(HeapTag::MonitorRoot, root, 0); break;
        case RootKind::Other: beginRoot(HeapTag::OtherRoot, root, 0); break;
        case RootKind::BootClass:
          beginRoot(classSerials_.contains(classOfMirror(root.object)) ? HeapTag::ClassRoot : HeapTag::OtherRoot, root,
                    0);
          break;
        case RootKind::ClassData: break;  // It is among its group's constants.
        case RootKind::JniGlobal:
          beginRoot(HeapTag::JniGlobalRoot, root, kId);
          out_.id(nullptr);  // The reference itself.
          break;
      }
    }
  }

  const WorldStopped& world_;
  HprofWriter& out_;
  std::vector<Class*> classes_;
  std::vector<ThreadStack> stacks_;
  std::vector<Object*> unmounted_;                             // Virtual threads.
  std::vector<std::pair<std::string, int32_t>> mirrorFields_;  // The name to show, and the offset.
  std::unordered_map<ClassGroup*, Class*> keeperOfConstants_;
  // Each of these numbers its keys from 1.
  ClassSerials classSerials_;
  std::unordered_map<Object*, uint32_t> threadSerials_;
  std::unordered_map<std::string_view, uint64_t> nameIds_;

  ObjectRecords objects_;
};

}  // namespace

size_t writeRecords(const WorldStopped& world, HprofWriter& out, Thread* outOfMemory) {
  return Dumper(world, out).run(outOfMemory);
}

}  // namespace moka::heap_dump
