#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "tests/unit/catch.h"

namespace moka {

TEST_CASE("-Xlog selects tags by name, prefix and level", "[log]") {
  CHECK(log::configure("class*,class+init=off"));
  CHECK(log::enabled(log::Tag::ClassLoad));
  CHECK(!log::enabled(log::Tag::ClassInit));
  CHECK(!log::enabled(log::Tag::Gc));
  CHECK(log::configure("gc=loud").error().message == "'loud' is not a log level");
  CHECK(log::configure("disable"));
  CHECK(!log::enabled(log::Tag::ClassLoad));
}

TEST_CASE("a container's limits are the tightest of its groups", "[machine]") {
  std::string root = std::filesystem::temp_directory_path() / "moka-groups-XXXXXX";
  REQUIRE(mkdtemp(root.data()) != nullptr);
  auto write = [&](const std::string& file, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root + file).parent_path());
    std::ofstream(root + file) << text << '\n';
  };
  CHECK(machine::readContainerLimits(root).memoryBytes == machine::ContainerLimits::kNone);

  SECTION("version 2") {
    write("/cgroup", "0::/pod/app");
    write("/mountinfo", "30 24 0:26 / " + root + "/fs rw shared:4 - cgroup2 cgroup2 rw,nsdelegate");
    write("/fs/pod/memory.max", "1000");
    write("/fs/pod/cpu.max", "max 100000");
    write("/fs/pod/app/memory.max", "max");
    write("/fs/pod/app/cpu.max", "250000 100000");
  }
  SECTION("version 1, mounted from the container's own group") {
    write("/cgroup", "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n2:pids:/docker/x");
    write("/mountinfo", "31 24 0:27 /docker/x " + root + "/m ro - cgroup cgroup rw,memory\n" + "32 24 0:28 /docker/x " +
                            root + "/c ro - cgroup cgroup rw,cpu,cpuacct");
    write("/m/memory.limit_in_bytes", "1000");
    write("/c/cpu.cfs_quota_us", "125000");
    write("/c/cpu.cfs_period_us", "50000");
  }
  machine::ContainerLimits limits = machine::readContainerLimits(root);
  std::filesystem::remove_all(root);
  CHECK(limits.memoryBytes == 1000);
  CHECK(limits.processors == 2.5);
}

}  // namespace moka
