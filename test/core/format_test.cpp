#include <catch2/catch.hpp>
#include <fstream>
#include <random>

#include "core/base/text.h"
#include "core/format/heap_file.h"
#include "core/format/integer_block.h"
#include "core/format/json_cursor.h"
#include "core/format/output_file.h"
#include "core/format/profile_file.h"

namespace heapline {
namespace {

// Delivers its text in pieces, so that every token meets the end of the buffer.
class PieceSource final : public ByteSource {
 public:
  PieceSource(std::string text, size_t piece) : text_(std::move(text)), piece_(piece) {}
  size_t read(std::span<char> buffer) override {
    const size_t count = text_.copy(buffer.data(), std::min(piece_, buffer.size()), at_);
    at_ += count;
    return count;
  }
  [[nodiscard]] uint64_t maxBytes() const override { return text_.size(); }
  [[nodiscard]] double fractionRead() const override { return 0; }

 private:
  std::string text_;
  size_t piece_;
  size_t at_ = 0;
};

std::vector<uint64_t> readIntegers(const std::string& text, size_t piece) {
  PieceSource source(text, piece);
  Progress progress;
  JsonCursor json(source, progress);
  std::vector<uint64_t> values;
  json.readIntegers(1, [&](auto rows) { values.insert(values.end(), rows.begin(), rows.end()); });
  return values;
}

HeapFile read(const std::string& text, size_t piece = SIZE_MAX) {
  Progress progress;
  return readHeapFile(std::make_unique<PieceSource>(text, piece), progress);
}

std::string codeOf(const std::string& text) {
  try {
    read(text);
  } catch (const Error& error) {
    return error.code();
  }
  return "none";
}

const std::string& tinySnapshot() {
  static const std::string text =
      R"({"snapshot":{"meta":{"node_fields":["id","type","name","self_size","edge_count"],)"
      R"("node_types":["number",["object","synthetic","future"]],"edge_fields":["type","name_or_index","to_node"],)"
      R"("edge_types":[["property","shortcut"]]},"node_count":2,"edge_count":1},)"
      R"("nodes":[1,1,0,0,1,3,2,1,5000000000,0],"edges":[1,1,5],"strings":["","a\"\u00e9\ud83d\ude00\ud83dz"]})";
  return text;
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

}  // namespace

TEST_CASE("integers of any length and spacing read back, wherever the buffer ends") {
  for (unsigned seed = 1; seed <= 100; seed++) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    std::vector<uint64_t> values;
    std::string text;
    for (int i = 0; i < 3000; i++) {
      values.push_back(random() >> (5 + (seed % 2 == 0 ? random() % 59 : 40 + random() % 19)));
      const auto space = [&] {
        return random() % 8 == 0 ? std::string(random() % 4, " \n\r\t"[random() % 4]) : "";
      };
      text += (i > 0 ? "," : "") + space() + std::to_string(values.back()) + space();
    }
    REQUIRE(readIntegers(text + "]", 1 + random() % 5000) == values);
  }
}

TEST_CASE("the fast path accepts no malformed list") {
  const std::string bad =
      GENERATE("1 2", "1,,2", "1.5", "1e3", "x", "\"1\"", "1234567890123456789");
  std::string padding;
  for (int i = 0; i < 40; i++) padding += "12,";
  for (size_t shift = 0; shift < 70; shift++) {
    std::string text(shift, ' ');
    text.append(padding).append(bad).append(",").append(padding).append("1]");
    CHECK_THROWS_AS(readIntegers(text, SIZE_MAX), Error);
  }
}

TEST_CASE("the portable classifier agrees with the vector one and with a plain loop") {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; round++) {
    std::string block;
    ByteClasses expected;
    for (unsigned at = 0; at < 64; at++) {
      const auto c = static_cast<char>(random() % (round % 2 == 0 ? 256 : 64));
      block += c;
      expected.digits |= uint64_t{c >= '0' && c <= '9'} << at;
      expected.commas |= uint64_t{c == ','} << at;
      expected.spaces |= uint64_t{c == ' ' || c == '\n' || c == '\r' || c == '\t'} << at;
    }
    REQUIRE((classifyByWord(block.data()) == expected && classify(block.data()) == expected));
  }
}

TEST_CASE("a snapshot's layout comes from its header") {
  const HeapGraph graph = std::get<HeapGraph>(read(tinySnapshot(), GENERATE(1U, 3U, 1000U)));
  CHECK(graph.nodeType[0] == NodeType::kSynthetic);
  CHECK(graph.nodeTypeNames[static_cast<size_t>(graph.nodeType[1])] == "future");
  CHECK(graph.nodeId[1] == 3);
  CHECK(graph.nodeBytes[1] == 5000000000);
  CHECK(graph.name(1) == "a\"é😀\uFFFDz");
  CHECK(graph.edgeType[0] == EdgeType::kShortcut);
  CHECK(graph.edgeTarget[0] == 1);
}

TEST_CASE("every index in a file is checked") {
  const auto [old, with] =
      GENERATE(table<std::string, std::string>({{"[1,1,5]", "[1,1,10]"},
                                                {"[1,1,5]", "[1,1,4]"},
                                                {"[1,1,5]", "[1,1,-5]"},
                                                {"[1,1,5]", "[1,2,5]"},
                                                {"[1,1,5]", "[2,1,5]"},
                                                {"[1,1,5]", "[1,1,5,1]"},
                                                {"[1,1,0,0,1,", "[1,3,0,0,1,"},
                                                {"[1,1,0,0,1,", "[1,1,-1,0,1,"},
                                                {"[1,1,0,0,1,", "[1,1,0,0,2,"},
                                                {"\"node_count\":2", "\"node_count\":1"},
                                                {"\"node_count\":2", "\"node_count\":2000000000"},
                                                {"\"self_size\"", "\"size\""}}));
  CAPTURE(with);
  CHECK(codeOf(replaced(tinySnapshot(), old, with)) == "CORRUPT");
}

TEST_CASE("every proper prefix of a file is cut short") {
  for (size_t length = 1; length < tinySnapshot().size(); length++)
    REQUIRE(codeOf(tinySnapshot().substr(0, length)) == "TRUNCATED");
}

TEST_CASE("a profile is written with lines from 0, and reads back") {
  AllocationProfile profile;
  profile.calls = {{{"(root)", "", 0, 0}, 0, 1, -1, 0},
                   {{"a\"", "/a.js", 3, 7}, 0, 2, 0, 10},
                   {{"b", "/b.js", 1, 1}, 0, 3, 1, 20},
                   {{"c", "", 0, 0}, 0, 4, 0, 30}};
  MemoryPipe pipe;
  writeProfile(profile, pipe);
  std::string text(pipe.maxBytes(), 0);
  for (size_t at = 0; at < text.size();) at += pipe.read(std::span(text).subspan(at));
  CHECK_THAT(text, Catch::Contains(R"("lineNumber":2)"));
  const auto back = std::get<AllocationProfile>(read(text));
  REQUIRE(back.calls.size() == 4);
  for (size_t at = 0; at < 4; at++) {
    CHECK(back.calls[at].frame == profile.calls[at].frame);
    CHECK(back.calls[at].parent == profile.calls[at].parent);
    CHECK(back.calls[at].selfBytes == profile.calls[at].selfBytes);
  }
}

TEST_CASE("an output file that is not finished leaves nothing") {
  namespace fs = std::filesystem;
  const fs::path folder =
      fs::temp_directory_path() / ("heapline-core-" + std::to_string(std::random_device()()));
  fs::create_directory(folder);
  OutputFile((folder / "abandoned").string()).write("half");
  CHECK(fs::is_empty(folder));
  OutputFile whole((folder / "whole").string());
  whole.write("text");
  CHECK(!fs::exists(folder / "whole"));
  whole.finish();
  CHECK(fs::file_size(folder / "whole") == 4);
  fs::remove_all(folder);
}

}  // namespace heapline
