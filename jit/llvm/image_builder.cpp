#include "jit/llvm/image_builder.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/FaultMapParser.h>
#include <llvm/Object/StackMapParser.h>
#include <llvm/Support/LEB128.h>

#include <map>

#include "jit/ir/scopes.h"
#include "jit/llvm/translator.h"
#include "jit/llvm/x86/machine.h"
#include "runtime/code/code_image.h"
#include "runtime/code/x86/calling_convention.h"

namespace moka::jit::top_tier {
namespace {

using llvm::cantFail;
using llvm::object::SectionRef;
using Bytes = llvm::ArrayRef<uint8_t>;
using StackMap = llvm::StackMapParser<llvm::endianness::little>;

// A stack map record lists the calling convention, flags, the number of deopt values, those values, and then pairs of
// base and derived references. The deopt values are those of the frame state, and then any further homes of references.
constexpr unsigned kFirstDeoptValue = 3;

class ImageBuilder {
 public:
  ImageBuilder(const llvm::object::ObjectFile& object, CodeImage& image) : object_(object), image_(image) {}

  Checked<> run(std::span<const SiteNodes> sites) {
    readLandingPads(contentsOf(".gcc_except_table"));
    readNullChecks(contentsOf(".llvm_faultmaps"));
    readSites(contentsOf(".llvm_stackmaps"), sites);
    return outcome_;
  }

 private:
  Bytes contentsOf(llvm::StringRef name) const {
    for (SectionRef section : object_.sections()) {
      if (cantFail(section.getName()) == name) return llvm::arrayRefFromStringRef(cantFail(section.getContents()));
    }
    return {};
  }

  // Reads the exception table. After three bytes of encodings and a length, it has rows of (start, length, landing pad,
  // action) that cover every call.
  void readLandingPads(Bytes table) {
    if (table.empty()) return;
    const uint8_t* cursor = table.data() + 3;
    auto next = [&] { return llvm::decodeULEB128AndInc(cursor, table.end()); };
    uint64_t length = next();
    const uint8_t* end = cursor + length;
    while (cursor < end) {
      uint64_t start = next();
      uint64_t size = next();
      padsByEnd_[start + size] = next();
      next();  // The action.
    }
  }

  void readNullChecks(Bytes table) {
    if (table.empty()) return;
    auto function = llvm::FaultMapParser(table.begin(), table.end()).getFirstFunctionInfo();
    for (unsigned i = 0; i < function.getNumFaultingPCs(); i++) {
      auto fault = function.getFunctionFaultInfoAt(i);
      image_.nullChecks.push_back(
          {image_.entryOffset + fault.getFaultingPCOffset(), image_.entryOffset + fault.getHandlerPCOffset()});
    }
  }

  void readSites(Bytes table, std::span<const SiteNodes> sites) {
    if (table.empty()) return;
    StackMap map(table);
    uint64_t stackSize = map.getFunction(0).getStackSize();
    if (stackSize > kMaxCompiledFrameSize) {
      outcome_ = Problem{"the frame is too large"};
      return;
    }
    bytesBelowFramePointer_ = static_cast<int32_t>(stackSize - sizeof(void*));
    for (auto record : map.records()) addSite(map, record, sites[record.getID()]);
  }

  void addSite(const StackMap& map, const StackMap::RecordAccessor& record, const SiteNodes& site) {
    const Node* node = site.front();
    unsigned index = kFirstDeoptValue;
    bool isTrap = node->op == Op::Guard || node->op == Op::Trap;
    auto firstRoot = static_cast<uint32_t>(image_.roots.size());
    int32_t scope = addScopes(node->state, [&](bool isReference) {
      Location location = locationOf(map, record.getLocation(index++), isReference);
      if (isTrap && isReference && location.kind() != Location::Kind::Small)
        image_.roots.push_back({location, location});
      return location;
    });
    index = kFirstDeoptValue + record.getLocation(kFirstDeoptValue - 1).getSmallConstant();
    if (!isTrap) addHomes(map, record, index);
    for (; index + 1 < record.getNumLocations(); index += 2) {
      Location base = locationOf(map, record.getLocation(index), true);
      if (base.kind() == Location::Kind::Small) continue;
      if (record.getLocation(index).getSizeInBytes() != sizeof(void*))
        outcome_ = Problem{"a vector of references is live"};
      image_.roots.push_back({base, locationOf(map, record.getLocation(index + 1), true)});
    }

    uint32_t returnOffset = image_.entryOffset + record.getInstructionOffset();
    int32_t handler = ReturnPoint::kNoHandler;
    if (isTrap || node->onException == OnException::Deoptimize) {
      handler = ReturnPoint::kDeoptimize;
    } else if (node->onException == OnException::Catch) {
      auto row = padsByEnd_.lower_bound(record.getInstructionOffset());
      if (row != padsByEnd_.end() && row->second != 0) {
        handler = static_cast<int32_t>(image_.entryOffset + row->second);
      } else {
        outcome_ = Problem{"a call has lost its landing pad"};
      }
    }
    image_.sites.push_back({returnOffset, handler, scope, firstRoot,
                            static_cast<uint16_t>(image_.roots.size() - firstRoot), resumeAt(node->state)});
    if (!isTrap) return;
    for (const Node* guard : site) addTrapSite(image_, guard->trap, returnOffset);
  }

  // Adds a root for each home among the deopt values: see reference_homes.h.
  void addHomes(const StackMap& map, const StackMap::RecordAccessor& record, unsigned end) {
    llvm::SmallSet<int32_t, 16> offsets;
    for (unsigned index = kFirstDeoptValue; index < end; index++) {
      StackMap::LocationAccessor value = record.getLocation(index);
      if (value.getKind() != StackMap::LocationKind::Direct || !offsets.insert(value.getOffset()).second) continue;
      Location home = locationOf(map, value, true);
      image_.roots.push_back({home, home});
    }
  }

  // Adds a scope for each frame of the state, and returns the innermost one's index. `nextLocation` reads the next
  // deopt value of the record.
  int32_t addScopes(const FrameState* state, llvm::function_ref<Location(bool isReference)> nextLocation) {
    if (state == nullptr) return Scope::kNone;
    auto first = static_cast<uint32_t>(image_.values.size());
    forEachSlot(*state, [&](const Node* value) {
      bool isReference = value != nullptr && value->type == Type::Ref;
      image_.values.push_back(value == nullptr           ? Location()
                              : value->op == Op::Virtual ? locationOfVirtual(value)
                              : value->has(kFloating)    ? constants_.of(value->rawPayload, isReference)
                                                         : nextLocation(isReference));
    });
    return addScope(image_, *state, addScopes(state->caller, nextLocation), first);
  }

  // Converts a stack map's location. A constant reference becomes null: the only other one that LLVM knows is poison,
  // which no execution uses.
  Location locationOf(const StackMap& map, const StackMap::LocationAccessor& location, bool isReference) {
    switch (location.getKind()) {
      case StackMap::LocationKind::Constant:
        return constants_.of(isReference ? 0 : static_cast<int32_t>(location.getSmallConstant()), isReference);
      case StackMap::LocationKind::ConstantIndex: {
        auto bits = static_cast<int64_t>(map.getConstant(location.getConstantIndex()).getValue());
        return constants_.of(isReference ? 0 : bits, isReference);
      }
      case StackMap::LocationKind::Direct:  // A home, which stands for the reference in it.
      case StackMap::LocationKind::Indirect:
        return {Location::Kind::Stack,
                location.getOffset() - (location.getDwarfRegNum() == kDwarfStackPointer ? bytesBelowFramePointer_ : 0),
                isReference};
      case StackMap::LocationKind::Register: {
        std::optional<int> number = registerOfDwarf(location.getDwarfRegNum());
        if (!number) outcome_ = Problem{"a stack map names a register that the stubs do not save"};
        return {Location::Kind::Register, number.value_or(0), isReference};
      }
    }
    return {};
  }

  const llvm::object::ObjectFile& object_;
  CodeImage& image_;
  Checked<> outcome_;  // A problem does not stop the reading, but the image is then not used.
  int32_t bytesBelowFramePointer_ = 0;
  // The landing pad of each row of the exception table, by the row's end. 0 means none.
  std::map<uint64_t, uint64_t> padsByEnd_;
  ConstantLocations constants_{image_};
};

}  // namespace

Checked<> buildImage(std::string_view objectFile, std::span<const SiteNodes> sites, CodeImage& image) {
  auto object = llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(objectFile, "method"));
  if (!object) return Problem{llvm::toString(object.takeError())};
  return ImageBuilder(**object, image).run(sites);
}

}  // namespace moka::jit::top_tier
