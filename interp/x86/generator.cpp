#include "interp/x86/generator.h"

#include "interp/debug_hooks.h"
#include "interp/interpreter.h"
#include "interp/quickening.h"
#include "interp/runtime.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/stubs.h"
#include "runtime/exec/x86/call_stubs.h"
#include "runtime/link/site.h"
#include "runtime/object/heap.h"
#include "runtime/object/profile.h"

namespace moka::interp {

Generator::Generator()
    : illegalOpcode(newLabel()),
      tables_(static_cast<uint64_t*>(reserveLowMemory(2 * sizeof(uint64_t) * 256 * kTopCount, false))),
      entries_(size_t{256} * kTopCount, illegalOpcode) {
  MOKA_CHECK(tables_ != nullptr);
  nullPointer = outOfLine([this] { callRuntime<throwNullPointer>(); });
  bind(illegalOpcode);
  callRuntime<throwIllegalOpcode>();
  int3();
}

// A template has an entry for each state of the top cache that it can be reached in. The entries for other states than
// `in` first push or pop the top operand.
void Generator::define(int opcode, Top in, const std::function<void()>& body) {
  auto entry = [&](Top state) { entries_[256 * static_cast<int>(state) + opcode] = here(); };
  Label empty = newLabel();
  for (Top state : {Top::Double, Top::Float, Top::Long, Top::Word}) {
    if (in != Top::Empty) break;
    entry(state);
    pushTop(state);
    if (state != Top::Word) short_().jmp(empty);
  }
  bind(empty);
  entry(Top::Empty);
  popTop(in);
  entry(in);
  body();
}

void Generator::next(Top out, int length) {
  movzx(ebx, byte_ptr(r13, length));
  if (length != 0) add(r13, length);
  jumpToOpcode(out);
}

void Generator::jumpToOpcode(Top state) { jumpThrough(tableOf(state)); }

void Generator::jumpToTemplate(Top state) { jumpThrough(tableOf(state) + entries_.size() * sizeof(uint64_t)); }

// A debugger has already heard of this bytecode. But if it has made a request while the thread was linking, that comes
// first.
void Generator::runQuickened() {
  callRuntime<quicken>();
  movzx(ebx, al);
  testInterests(DebugState::kRequest);
  jnz(outOfLine([this] {
    Label isRequested = newLabel();
    callRuntime<topFrameHasRequest>();
    test(al, al);
    jnz(isRequested);
    jumpToTemplate(Top::Empty);
    bind(isRequested);
    next(Top::Empty, 0);
  }));
  jumpToTemplate(Top::Empty);
}

void Generator::testInterests(uint8_t anyOf) { test(byte_ptr(r15, offsetof(Thread, debug.interests)), anyOf); }

void Generator::jumpThrough(uint32_t table) {
  Mem entry = qword_ptr(uint64_t{table}, rbx, 3);
  entry.setAddrType(Mem::AddrType::kAbs);
  jmp(entry);
}

void Generator::fillTables() {
  for (size_t i = 0; i < entries_.size(); i++) tables_[i] = reinterpret_cast<uint64_t>(addressOf(entries_[i]));
  std::copy_n(tables_, entries_.size(), tables_ + entries_.size());
}

void Generator::pushTop(Top state) {
  if (state == Top::Empty) return;
  if (state == Top::Word || state == Top::Long) push(rax);
  if (state == Top::Long) push(rax);
  if (state == Top::Word || state == Top::Long) return;
  sub(rsp, state == Top::Double ? 16 : 8);
  movsd(ptr(rsp, state == Top::Double ? 8 : 0), xmm0);
}

void Generator::popTop(Top state) {
  if (state == Top::Empty) return;
  if (state == Top::Word || state == Top::Long) pop(rax);
  if (state == Top::Long) pop(rax);
  if (state == Top::Word || state == Top::Long) return;
  movsd(xmm0, ptr(rsp, state == Top::Double ? 8 : 0));
  add(rsp, state == Top::Double ? 16 : 8);
}

void Generator::loadTop(Top state, Mem from) {
  if (state >= Top::Float) {
    movsd(xmm0, from);
  } else {
    mov(rax, from);
  }
}
void Generator::storeTop(Top state, Mem to) {
  if (state >= Top::Float) {
    movsd(to, xmm0);
  } else {
    mov(to, rax);
  }
}

void Generator::saveFrame() {
  mov(savedBcp(), r13);
  mov(savedSp(), rsp);
}

void Generator::reloadFrame() {
  mov(r12, savedMethod());
  mov(r13, savedBcp());
  mov(rsp, savedSp());
}

// Calls the function through the runtime's stub. It may push a result of two slots, so room for them is left above the
// stub's frame.
void Generator::callStub(RuntimeFunction function) {
  mov(r11, reinterpret_cast<uint64_t>(function));
  sub(rsp, 16);
  call(stubs.callRuntime);
  add(rsp, 16);
}

Label Generator::outOfLine(std::function<void()> body) {
  return outOfLine_.emplace_back(newLabel(), std::move(body)).first;
}

void Generator::emitOutOfLine() {
  while (!outOfLine_.empty()) {
    for (auto& [label, body] : std::exchange(outOfLine_, {})) {
      bind(label);
      body();
      int3();
    }
  }
}

void Generator::nullCheck(Gp object) {
  test(object, object);
  jz(nullPointer);
}

void loadReference(StubAssembler& a, Gp to, Mem from) {
  from.setSize(0);
  a.mov(heap::geometry.compressed ? Gp(to.r32()) : Gp(to.r64()), from);
  if (heap::geometry.compressed && heap::geometry.shift != 0) a.shl(to.r64(), heap::geometry.shift);
}

void Generator::loadValue(BasicType type, Mem from) {
  from.setSize(primitiveSize(type));
  switch (type) {
    case BasicType::Boolean:
    case BasicType::Char: movzx(eax, from); break;
    case BasicType::Byte:
    case BasicType::Short: movsx(eax, from); break;
    case BasicType::Int: mov(eax, from); break;
    case BasicType::Long: mov(rax, from); break;
    case BasicType::Float: movss(xmm0, from); break;
    case BasicType::Double: movsd(xmm0, from); break;
    default: loadReference(*this, rax, from);
  }
}

// The write barrier for a store of rax. Uses rdi and r8.
void Generator::compareRanks(Mem slot) {
  Label done = newLabel();
  lea(rdi, slot);
  shr(rdi, heap::kRegionShift);
  movzx(edi, byte_ptr(r14, rdi, 1, offsetof(heap::RegionRanks, asHolder)));
  mov(r8, rax);
  shr(r8, heap::kRegionShift);
  cmp(dil, byte_ptr(r14, r8, 1, offsetof(heap::RegionRanks, asValue)));
  short_().jbe(done);
  lea(rdi, slot);
  push(rax);
  push(rdi);
  call(stubs.recordStore);
  bind(done);
}

void Generator::storeValue(BasicType type, Mem to) {
  if (type == BasicType::Boolean) and_(eax, 1);
  if (type == BasicType::Reference && heap::usesRanks()) compareRanks(to);
  if (type == BasicType::Reference && heap::geometry.compressed) shr(rax, heap::geometry.shift);
  if (isFloating(type)) {
    emit(type == BasicType::Float ? Inst::kIdMovss : Inst::kIdMovsd, to, xmm0);
    return;
  }
  int size = heap::sizeOf(type);
  mov(to, size == 1 ? Gp(al) : size == 2 ? Gp(ax) : size == 4 ? Gp(eax) : Gp(rax));
  if (type != BasicType::Reference || heap::usesRanks()) return;
  lea(rdx, to);
  shr(rdx, heap::kCardShift);
  mov(byte_ptr(r14, rdx), heap::kDirtyCard);
}

void Generator::loadSite(Gp to) {
  movzx(to.r32(), word_ptr(r13, 1));
  shl(to.r32(), std::countr_zero(sizeof(Site)));
  add(to.r32(), MOKA_FIELD(dword, r12, Method, sites));
}

void findSupertype(StubAssembler& a, Gp entry, Gp klass, Gp type) {
  a.mov(entry.r32(), type.r32());
  a.imul(entry.r32(), MOKA_FIELD(dword, klass, Class, supertypeMultiplier));
  a.shr(entry.r32(), Class::kSupertypeShift);
  a.and_(entry.r32(), MOKA_FIELD(dword, klass, Class, supertypeMask));
  a.add(entry.r32(), MOKA_FIELD(dword, klass, Class, supertypes));
}

void Generator::jumpUnlessSubtype(Gp klass, Gp type, Label no) {
  findSupertype(*this, r8, klass, type);
  mov(r9d, MOKA_FIELD(dword, type, Class, displayOffset));
  test(r9d, r9d);
  lea(r9, ptr(klass, r9));
  cmovnz(r8, r9);
  cmp(type.r32(), dword_ptr(r8));
  jne(no);
}

void Generator::loadProfileCell(Gp to) {
  mov(to.r32(), MOKA_FIELD(dword, r12, Method, profile));
  mov(to.r32(), MOKA_FIELD(dword, to, MethodProfile, cells));
  mov(r8d, r13d);
  sub(r8d, MOKA_FIELD(dword, r12, Method, quickCode));
  mov(to.r32(), dword_ptr(to, r8, 2));
}

void Generator::profileType(Gp object) {
  Label done = newLabel();
  cmp(MOKA_FIELD(dword, r12, Method, profile), 0);
  jne(outOfLine([this, object, done] {
    mov(rbx, rsp);
    and_(rsp, -16);
    for (const Gp& reg : {rax, rcx, rdx, rsi, rdi, rbx}) push(reg);
    mov(rsi, object);
    loadProfileCell(rdi);
    callC(TypeProfile::record);
    for (const Gp& reg : {rbx, rdi, rsi, rdx, rcx, rax}) pop(reg);
    mov(rsp, rbx);
    jmp(done);
  }));
  bind(done);
}

void initialize() {
  generateStubs();
  Generator a;
  defineArithmetic(a);
  defineControl(a);
  defineObjects(a);
  defineInvokes(a);
  std::function<void()> publishEntries = defineEntries(a);
  std::function<void()> publishDebugChecks = defineDebugChecks(a);
  a.emitOutOfLine();
  Label end = a.here();
  interpreter.start = a.finish("interpreter");
  interpreter.end = a.addressOf(end);
  a.fillTables();
  for (int type = 0; type < kBasicTypeCount; type++) interpreter.resultTables[type] = a.tableOf(topOf(BasicType(type)));
  publishEntries();
  publishDebugChecks();
}

}  // namespace moka::interp
