// The readers of the AOT cache. The input is tried as each kind of record, which must encode to the same bytes if it is
// accepted. It also says how to damage a valid file, of which no damaged part may then be accepted.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "jit/aot/boot_layer.h"
#include "jit/aot/cache_file.h"
#include "jit/aot/records.h"
#include "runtime/base/check.h"
#include "runtime/base/descriptor_owner.h"

namespace moka::jit::aot {
namespace {

template <typename Record>
void checkRecord(Bytes bytes) {
  if (std::optional<Record> record = decode<Record>(bytes)) MOKA_CHECK(std::ranges::equal(encode(*record), bytes));
}

void checkFile(Bytes input) {
  DescriptorOwner scratch(memfd_create("scratch", 0));
  DescriptorOwner file(memfd_create("cache", 0));
  Bytes parts[] = {input.first(input.size() / 2), input.subspan(input.size() / 2)};
  Source source{{.key = 1}, scratch.get()};
  MOKA_CHECK(writeRecords(source, parts[0], parts[1]) && writeFile(file.get(), {}, {source, source}));

  off_t size = lseek(file.get(), 0, SEEK_END);
  ByteReader damage(input);
  for (int count = damage.u1() % 4; count > 0; count--) {
    uint8_t byte = damage.u1();
    MOKA_CHECK(pwrite(file.get(), &byte, 1, damage.u2() % size) == 1);
  }
  if (damage.u1() == 1) MOKA_CHECK(ftruncate(file.get(), damage.u2()) == 0);

  Checked<std::vector<Entry>> index = readIndex(file.get(), {});
  for (const Entry& entry : index.value()) {
    for (int which = 0; which < 2; which++) {
      if (auto record = readRecord({entry, file.get()}, which)) MOKA_CHECK(std::ranges::equal(*record, parts[which]));
    }
  }
}

}  // namespace
}  // namespace moka::jit::aot

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace moka::jit::aot;
  checkRecord<Needs>({data, size});
  checkRecord<SavedCode>({data, size});
  checkRecord<SavedProfile>({data, size});
  checkRecord<SavedBootLayer>({data, size});
  checkFile({data, size});
  return 0;
}
