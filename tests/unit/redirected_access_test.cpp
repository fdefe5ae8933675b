#include "runtime/x86/redirected_access.h"

#include <asmjit/x86.h>

#include <cstring>

#include "tests/unit/catch.h"

namespace moka {

TEST_CASE("a redirected access goes on at the next instruction", "[faults]") {
  using namespace asmjit::x86;  // NOLINT: registers and operands.
  for (Mem address : {ptr(rax), ptr(r13), ptr(rsp, 8), ptr(r8, r9, 2, 4096), Mem(0, rcx, 3, 0), ptr(rbx, -1000)}) {
    asmjit::CodeHolder code;
    code.init(asmjit::Environment::host());
    Assembler a(&code);
    auto sized = [&](uint32_t bytes) {
      address.setSize(bytes);
      return address;
    };
    size_t start = 0;
    auto check = [&](asmjit::Error error) {
      REQUIRE(error == asmjit::kErrorOk);
      RedirectedAccess access{};
      REQUIRE(access.copyFrom(a.bufferData() + start));
      const uint8_t* successor = a.bufferPtr();
      CHECK(memmem(access.code, sizeof access.code, &successor, sizeof successor) != nullptr);
      start = a.offset();
    };
    check(a.movzx(eax, sized(1)));
    check(a.mov(sized(2), 0x1234));
    check(a.mov(sized(8), 0x12345678));
    check(a.test(sized(1), 1));
    check(a.neg(sized(4)));
    check(a.imul(r9, sized(8), 1000));
    check(a.lock().cmpxchg(sized(8), rdx));
    check(a.movsd(xmm9, sized(8)));
    check(a.pextrb(sized(1), xmm1, 3));
    check(a.vmovups(sized(32), ymm2));
    check(a.vpshufd(ymm11, sized(32), 27));
    check(a.vpmulld(zmm20, zmm1, sized(64)));
  }
}

TEST_CASE("a gather or a scatter is skipped", "[faults]") {
  using namespace asmjit::x86;  // NOLINT: registers and operands.
  asmjit::CodeHolder code;
  code.init(asmjit::Environment::host());
  Assembler a(&code);
  size_t start = 0;
  auto check = [&](asmjit::Error error) {
    REQUIRE(error == asmjit::kErrorOk);
    RedirectedAccess access{};
    REQUIRE(access.copyFrom(a.bufferData() + start));
    const uint8_t* successor = a.bufferPtr();
    constexpr int kJumpBytes = 6;
    CHECK(std::memcmp(access.code + kJumpBytes, &successor, sizeof successor) == 0);
    start = a.offset();
  };
  check(a.vpgatherdd(ymm1, ptr(rax, ymm2, 2), ymm3));
  check(a.vgatherqpd(ymm1, ptr(rax, ymm2, 3, 64), ymm3));
  check(a.k(k1).vpgatherqq(zmm1, ptr(r8, zmm20)));
  check(a.k(k2).vpscatterdd(ptr(rax, zmm2, 2, 4096), zmm3));
}

}  // namespace moka
