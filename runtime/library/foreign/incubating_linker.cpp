// The native methods of JDK 17's jdk.incubator.foreign.CLinker. It passes each call's registers through a buffer in
// memory, whose layout it describes in a BufferLayout.
#include "runtime/base/x86/float_mode.h"
#include "runtime/library/bindings.h"
#include "runtime/library/foreign/upcalls.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

using foreign::CallRegisters;

constexpr std::string_view kUpcallHandler = "jdk/internal/foreign/abi/ProgrammableUpcallHandler";

// A register, and the index of its word in the buffer.
struct BufferedRegister {
  foreign::Storage place;
  size_t word;
};

struct BufferLayout {
  BufferLayout(Thread& self, Handle abi, Handle layout)
      : words(wordOf(self, layout, "size")),
        target(wordOf(self, layout, "arguments_next_pc")),
        stackBytes(wordOf(self, layout, "stack_args_bytes")),
        stack(wordOf(self, layout, "stack_args")),
        arguments(registersOf(self, getField(self, abi, "inputStorage").asHandle(),
                              getField(self, layout, "input_type_offsets").asHandle())),
        results(registersOf(self, getField(self, abi, "outputStorage").asHandle(),
                            getField(self, layout, "output_type_offsets").asHandle())) {}

  static size_t wordOf(Thread& self, Handle layout, std::string_view field) {
    return getField(self, layout, field).asLong() / sizeof(uint64_t);
  }

  // `storages` has an array of registers for each kind, and `starts` says where each kind begins.
  static std::vector<BufferedRegister> registersOf(Thread& self, Handle storages, Handle starts) {
    std::vector<BufferedRegister> registers;
    for (auto kind : {foreign::Storage::Kind::Integer, foreign::Storage::Kind::Vector}) {
      Handle ofKind = getElement(self, storages, static_cast<int32_t>(kind));
      size_t offset = starts->elements<int64_t>()[static_cast<int>(kind)];
      for (int32_t i = 0; i < ofKind->length(); i++) {
        foreign::Storage place{kind, getField(self, getElement(self, ofKind, i), "index").asInt()};
        registers.push_back({place, offset / sizeof(uint64_t)});
        offset += foreign::bufferBytesOf(place);
      }
    }
    return registers;
  }

  size_t words;
  size_t target;
  size_t stackBytes;
  size_t stack;
  std::vector<BufferedRegister> arguments;
  std::vector<BufferedRegister> results;
};

// The JDK asks once for each calling convention, and Linux has one.
const BufferLayout* generateAdapter(Thread& self, Handle abi, Handle layout) {
  return new BufferLayout(self, abi, layout);
}

void invokeNative(Thread& self, int64_t adapter, int64_t address) {
  const auto& layout = *reinterpret_cast<const BufferLayout*>(adapter);
  auto* buffer = reinterpret_cast<uint64_t*>(address);
  CallRegisters registers{};
  registers.stack = reinterpret_cast<uint64_t*>(buffer[layout.stack]);
  for (auto [place, word] : layout.arguments) registers.at(place) = buffer[word];
  {
    SafeScope safe(self);
    foreign::callWithRegisters(reinterpret_cast<void*>(buffer[layout.target]), registers, buffer[layout.stackBytes]);
    resetFloatMode();
  }
  for (auto [place, word] : layout.results) buffer[word] = registers.at(place);
}

Result<int64_t> allocateUpcallStub(Thread& self, Handle target, Handle abi, Handle javaLayout) {
  Method* invoke =
      requiredMethod(MOKA_TRY(bootClass(self, kUpcallHandler)), "invoke", "(Ljava/lang/invoke/MethodHandle;J)V");
  auto upcall = [invoke, layout = BufferLayout(self, abi, javaLayout)](Thread& caller, Handle handle,
                                                                       CallRegisters& registers) -> Result<void> {
    std::vector<uint64_t> buffer(layout.words);
    buffer[layout.stack] = reinterpret_cast<uint64_t>(registers.stack);
    for (auto [place, word] : layout.arguments) buffer[word] = registers.at(place);
    MOKA_TRY(callMethod(caller, invoke, {handle, reinterpret_cast<int64_t>(buffer.data())}));
    for (auto [place, word] : layout.results) registers.at(place) = buffer[word];
    return {};
  };
  return foreign::newUpcallStub(self, target, upcall);
}

bool supportsOptimizedUpcalls(Thread& /*self*/) { return false; }

}  // namespace

void bindIncubatingLinker() {
  constexpr std::string_view kInvoker = "jdk/internal/foreign/abi/ProgrammableInvoker";
  constexpr std::string_view kEntryPoint = "jdk/internal/invoke/NativeEntryPoint";
  for (std::string_view klass : {kInvoker, kEntryPoint, kUpcallHandler})
    bindNative<doNothing>(klass, "registerNatives");
  bindNative<generateAdapter>(kInvoker, "generateAdapter");
  bindNative<invokeNative>(kInvoker, "invokeNative");
  bindNative<allocateUpcallStub>(kUpcallHandler, "allocateUpcallStub");
  bindNative<supportsOptimizedUpcalls>(kUpcallHandler, "supportsOptimizedUpcalls");
  // Its results are only for a compiler that would make the call itself. Here linkToNative calls invokeNative.
  bindNative<doNothing>(kEntryPoint, "vmStorageToVMReg");
}

}  // namespace moka::library
