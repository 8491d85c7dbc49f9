#include <catch2/catch.hpp>
#include <fstream>
#include <map>
#include <random>

#include "core/analysis/privacy/vocabulary.h"
#include "core/system/free_memory.h"

namespace heapline {
namespace {

std::optional<FreeMemory> freeMemoryWith(std::map<std::string, std::string> files) {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("heapline-root-" + std::to_string(std::random_device()()));
  files["proc/meminfo"] = "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n";
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  auto free = readFreeMemory(root);
  fs::remove_all(root);
  return free;
}

}  // namespace

TEST_CASE("without a limit, free memory is the machine's") {
  const auto free =
      freeMemoryWith({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/memory.max", "max\n"}});
  CHECK(free->bytes == 8192000);
  CHECK(free->limitedBy == "the machine");
}

TEST_CASE("the tightest enclosing cgroup v2 counts, and its cache is free") {
  const auto free =
      freeMemoryWith({{"proc/self/cgroup", "0::/pod/app\n"},
                      {"sys/fs/cgroup/pod/app/memory.max", "max\n"},
                      {"sys/fs/cgroup/pod/memory.max", "5000\n"},
                      {"sys/fs/cgroup/pod/memory.current", "4000\n"},
                      {"sys/fs/cgroup/pod/memory.stat", "active_file 7\ninactive_file 500\n"}});
  CHECK(free->bytes == 1507);
  CHECK(free->limitedBy == "the container");
}

TEST_CASE("a cgroup v1 is found at the mount's top when its path is the host's") {
  CHECK(freeMemoryWith(
            {{"proc/self/cgroup", "5:cpu:/docker/abc\n4:memory:/docker/abc\n"},
             {"sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"},
             {"sys/fs/cgroup/memory/memory.usage_in_bytes", "4200\n"},
             {"sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100\n"}})
            ->bytes == 900);
}

TEST_CASE("all cache is free but for what has yet to be written") {
  CHECK(freeMemoryWith({{"proc/self/cgroup", "0::/\n"},
                        {"sys/fs/cgroup/memory.max", "5000\n"},
                        {"sys/fs/cgroup/memory.current", "5000\n"},
                        {"sys/fs/cgroup/memory.stat",
                         "file 3900\nshmem 900\nactive_file 2000\ninactive_file 1000\n"
                         "slab_reclaimable 100\nfile_dirty 20\nfile_writeback 3\n"}})
            ->bytes == 3077);
}

TEST_CASE("memory.high is a limit too") {
  for (const char* max : {"max\n", "5000\n"}) {
    CHECK(freeMemoryWith({{"proc/self/cgroup", "0::/\n"},
                          {"sys/fs/cgroup/memory.max", max},
                          {"sys/fs/cgroup/memory.high", "3000\n"},
                          {"sys/fs/cgroup/memory.current", "2600\n"}})
              ->bytes == 400);
  }
}

TEST_CASE("the limit of an ECS task is found above a container that has none") {
  CHECK(freeMemoryWith({{"proc/self/cgroup", "4:memory:/ecs/task/app\n"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
                        {"sys/fs/cgroup/memory/memory.usage_in_bytes", "4200\n"},
                        {"sys/fs/cgroup/memory/memory.stat",
                         "hierarchical_memory_limit 6000\ntotal_active_file 50\ntotal_dirty 10\n"}})
            ->bytes == 1840);
}

TEST_CASE("a name is known only whole, in the forms that V8 gives it") {
  Vocabulary vocabulary;
  vocabulary.addSource(
      "class Cart { #total; admin(user) { return headers['content-type'] + 4711; } }");
  for (const char* name : {"Cart", "#total", "get admin", "<symbol user>", "content-type", "4711"})
    CHECK(vocabulary.hasProperty(name));
  for (const char* name : {"admin user", "admin.user", "Car", "4712", "<symbol alice>"})
    CHECK(!vocabulary.hasProperty(name));
  CHECK(vocabulary.hasFunction("bound Cart.admin"));
  CHECK(!vocabulary.hasFunction("Cart.alice"));
}

TEST_CASE("a quoted text is a word, wherever it is in a long script") {
  const auto file = std::filesystem::temp_directory_path() /
                    ("heapline-words-" + std::to_string(std::random_device()()));
  constexpr int kCount = 20'000;
  const auto textOf = [](int number) { return "the state of " + std::to_string(number); };
  std::string code;
  for (int number = 0; number < kCount; number++) code += "Symbol('" + textOf(number) + "');";
  std::ofstream(file) << code;
  Vocabulary vocabulary;
  vocabulary.addScript(file.string());
  std::filesystem::remove(file);
  int known = 0;
  for (int number = 0; number <= kCount; number++)
    known += vocabulary.hasProperty("<symbol " + textOf(number) + ">") ? 1 : 0;
  CHECK(known == kCount);
}

TEST_CASE("a number is known as a key, however the code spells it") {
  Vocabulary vocabulary;
  vocabulary.addSource("wait(3_600_000, 72e5, 0xff, 1e999)");
  for (const char* key : {"3600000", "7200000", "255"}) CHECK(vocabulary.hasProperty(key));
  CHECK(!vocabulary.hasProperty("600"));
}

}  // namespace heapline
