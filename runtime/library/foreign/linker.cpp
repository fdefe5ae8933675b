// The native methods of java.lang.foreign.Linker, in jdk.internal.foreign.abi.
#include <map>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/library/bindings.h"
#include "runtime/library/foreign/upcalls.h"
#include "runtime/library/member_name.h"
#include "runtime/library/support.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/method_handles.h"

namespace moka::library {
namespace {

using foreign::CallRegisters;
using foreign::Storage;

std::vector<Storage> readStorages(Thread& self, Handle array) {
  std::vector<Storage> places;
  for (int32_t i = 0; i < array->length(); i++) {
    HandleScope scope(self);
    Handle place = getElement(self, array, i);
    places.push_back(place ? Storage{static_cast<Storage::Kind>(getField(self, place, "type").asInt()),
                                     getField(self, place, "indexOrOffset").asInt()}
                           : Storage{Storage::Kind::None, 0});
  }
  return places;
}

// Returns a Method, which linkToNative calls. Equal downcalls share one, and it is never freed.
Result<Method*> makeDowncallStub(Thread& self, Handle type, Handle /*abi*/, Handle arguments, Handle results,
                                 bool /*needsReturnBuffer*/, int32_t capturedState, bool changesState) {
  static Mutex mutex{LockRank::Linking};
  static std::map<std::pair<std::string, foreign::Downcall>, Method*> made;
  MOKA_TRY(metaspace::checkRoomToRun(self));
  moveFencesToStops(self);
  foreign::Downcall call{readStorages(self, arguments), readStorages(self, results), capturedState != 0, !changesState};
  std::string descriptor = descriptorOfType(type.get());
  std::lock_guard lock(mutex);
  Method*& method = made[{descriptor, call}];
  if (method == nullptr) {
    method = newDowncallMethod(descriptor);
    foreign::generateDowncall(*method, call);
  }
  return method;
}

bool freeDowncallStub(Thread& /*self*/) { return true; }

// An upcall whose method handle takes and returns the values of single registers.
struct DirectUpcall {
  std::vector<BasicType> types;
  std::vector<Storage> arguments;
  std::vector<Storage> results;

  Result<void> operator()(Thread& self, Handle target, CallRegisters& registers) const {
    uint64_t returnBuffer[4];
    std::vector<Value> values;
    values.reserve(1 + types.size());
    values.emplace_back(target);
    for (size_t i = 0; i < types.size(); i++) {
      bool isBuffer = arguments[i].kind == Storage::Kind::Special;
      values.push_back(
          Value::primitive(types[i], isBuffer ? reinterpret_cast<uint64_t>(returnBuffer) : registers.at(arguments[i])));
    }
    Object* entry = heap::load(heap::load(target.get(), offsets.MethodHandle_form), offsets.LambdaForm_vmentry);
    Value result = MOKA_TRY(callMethod(self, entry->at<Method*>(offsets.MemberName_vmtarget), values));
    if (results.size() == 1) returnBuffer[0] = result.asSlot().bits;
    size_t offset = 0;
    for (Storage place : results) {
      registers.at(place) = returnBuffer[offset / sizeof(uint64_t)];
      offset += foreign::bufferBytesOf(place);
    }
    return {};
  }
};

Result<int64_t> makeUpcallStub(Thread& self, Handle target, Handle /*abi*/, Handle places) {
  DirectUpcall upcall{.types = {},
                      .arguments = readStorages(self, getField(self, places, "argRegs").asHandle()),
                      .results = readStorages(self, getField(self, places, "retRegs").asHandle())};
  std::string descriptor = descriptorOfType(heap::load(target.get(), offsets.MethodHandle_type));
  for (std::string_view parameter : MethodDescriptor(descriptor)) upcall.types.push_back(basicTypeOf(parameter[0]));
  return foreign::newUpcallStub(self, target, std::move(upcall));
}

}  // namespace

void bindForeignLinker() {
  constexpr std::string_view kEntryPoint = "jdk/internal/foreign/abi/NativeEntryPoint";
  constexpr std::string_view kUpcallLinker = "jdk/internal/foreign/abi/UpcallLinker";
  constexpr std::string_view kUpcallStubs = "jdk/internal/foreign/abi/UpcallStubs";
  for (std::string_view klass : {kEntryPoint, kUpcallLinker, kUpcallStubs})
    bindNative<doNothing>(klass, "registerNatives");
  bindNative<makeDowncallStub>(kEntryPoint, "makeDowncallStub");
  bindNative<freeDowncallStub>(kEntryPoint, "freeDowncallStub0");
  bindNative<makeUpcallStub>(kUpcallLinker, "makeUpcallStub");
  bindNative<foreign::freeUpcallStub>(kUpcallStubs, "freeUpcallStub0");
}

MOKA_C_EXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }

}  // namespace moka::library
