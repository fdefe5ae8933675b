// A stretch of a recording, which can be read without any other. A file is a row of them.
//
//   │ header │ events … │ the constants that they refer to │ the description of the types │
//
// A thread, class or method is written out when an event first refers to it. So it may end, be unloaded or be redefined
// afterwards, and a recording keeps nothing alive.
#pragma once

#include <map>
#include <unordered_map>

#include "runtime/service/recorder/stack_sample.h"
#include "runtime/service/recorder/types.h"

namespace moka {
struct Module;
}

namespace moka::recorder {

// The value of a field of the type VirtualSpace. Its addresses count from 0.
struct HeapSpace {
  uint64_t committed;
  uint64_t reserved;
};

// It needs a lock. Adding a thread, a class, a method or a stack also needs a Running thread, and reaches no safepoint.
class Chunk {
 public:
  Chunk();

  // Takes a value for each field that the type's table lists.
  template <typename... Values>
  void addEvent(Type type, const Values&... values) {
    if (size() < kMostBytes) return writeEvent(type, values...);
    lostBytes_ += sizeof...(values);  // Each would have taken at least one.
  }

  // Forgets which metadata has been written, because its addresses are about to be used for something else.
  void forgetMetadata();

  size_t size() const { return events_.size() + constantBytes_; }

  // Returns the bytes for the file.
  std::string finish() &&;

 private:
  using Key = uint64_t;

  // A chunk is ended long before it is this large, unless the disk holds the recorder up. Further events are then lost.
  static constexpr size_t kMostBytes = size_t{16} << 20;

  struct Pool {
    size_t count = 0;
    Encoder entries;
  };

  template <typename... Values>
  void writeEvent(Type type, const Values&... values) {
    Encoder event;
    event.number(static_cast<uint64_t>(type));
    writeFields(event, type, values...);
    events_.appendRecord(event);
  }

  template <typename... Values>
  void writeFields(Encoder& out, Type type, const Values&... values) {
    const std::vector<FieldInfo>& fields = fieldsOf(type);
    MOKA_CHECK(fields.size() == sizeof...(values));
    const FieldInfo* field = fields.data();
    (write(out, field++->type, values), ...);
  }

  // Each of these writes a value, or its key, for a field of the given type.
  template <std::integral Integer>
  void write(Encoder& out, Type type, Integer value) {
    out.number(type == Type::Int ? static_cast<uint32_t>(value) : static_cast<uint64_t>(value));
  }
  static void write(Encoder& out, Type /*type*/, float value) { out.real(value); }
  static void write(Encoder& out, Type /*type*/, std::nullptr_t /*value*/) { out.number(0); }
  void write(Encoder& out, Type type, std::string_view text);  // An empty one is null.
  void write(Encoder& out, Type type, HeapSpace space);
  void write(Encoder& out, Type type, Thread* thread);
  void write(Encoder& out, Type type, Class* klass);
  void write(Encoder& out, Type type, Loader* loader);
  void write(Encoder& out, Type type, Package* package);
  void write(Encoder& out, Type type, Module* module);
  void write(Encoder& out, Type type, Method* method);
  void write(Encoder& out, Type type, const StackSample& stack);
  void write(Encoder& out, Type type, std::span<const StackSample::Frame> frames);

  // Writes the key that `keys` has for `value`. If it has none yet, `describe` is first called with a new one, and adds
  // the constant.
  template <typename Keys, typename Value, typename Describe>
  void writeKey(Encoder& out, Keys& keys, const Value& value, Describe describe);
  template <typename... Values>
  void addConstant(Type type, Key key, const Values&... values);
  Key keyOfGroup(Object* group);

  Encoder constantsRecord() const;

  int64_t startNanos_;
  Encoder events_;
  std::map<Type, Pool> pools_;
  size_t constantBytes_ = 0;
  size_t lostBytes_ = 0;

  std::unordered_map<const void*, Key> metadataKeys_;
  std::unordered_map<std::string, Key> stackKeys_;        // By the bytes of their frames.
  std::unordered_map<std::string, Key> textKeys_;         // By the type's id and the text.
  std::unordered_map<uint64_t, Key> threadKeys_;          // By ThreadListing::serial.
  std::map<std::pair<Key, std::string>, Key> groupKeys_;  // By the parent and the name.
};

}  // namespace moka::recorder
