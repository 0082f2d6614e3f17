#include <fcntl.h>

#include "tests/unit/format/small_capture.hpp"

namespace clc::format {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

class Damaged : public SmallCapture {
 protected:
  void write_three_launches() {
    launch_with_snapshot("the first input", "and its output!");
    launch_with_snapshot(std::string(4096, 'a'), std::string(4096, 'b'));
    launch();
  }

  // Calls `check` with each byte of the file changed in turn.
  static void change_every_byte(const fs::path& path, const std::function<void(size_t)>& check) {
    const std::string whole = read_file(path);
    ASSERT_FALSE(whole.empty());
    const File file(path, O_WRONLY);
    for (size_t at = 0; at < whole.size(); ++at) {
      for (const char mask : {'\x01', '\xf0'}) {
        file.write_at(at, bytes_of(std::string(1, static_cast<char>(whole[at] ^ mask))));
        check(at);
      }
      file.write_at(at, bytes_of(whole).subspan(at, 1));
    }
  }
};

TEST_F(Damaged, EveryByteOfTheJournalIsNoticedAndEachLostLaunchNamed) {
  write_three_launches();
  exit();
  change_every_byte(process_file(kJournalFile), [&](size_t at) {
    const Process& process = open();
    ASSERT_EQ(process.damage.size(), 1) << at;
    for (uint64_t number = 0; number < 3; ++number) {
      const Launch* found = process.find_launch(number);
      const bool is_whole = found != nullptr && found->timing.timed &&
                            (number == 2 || (found->snapshot != nullptr && found->snapshot->outputs));
      const bool is_named = std::ranges::any_of(process.damage[0].launches, [&](const auto& run) {
        return run.first <= number && number <= run.second;
      });
      EXPECT_NE(is_whole, is_named) << "byte " << at << ", launch " << number;
    }
  });
}

TEST_F(Damaged, EveryByteOfTheChunksIsNoticed) {
  write_three_launches();
  exit();
  ASSERT_LT(fs::file_size(process_file(kChunksFile)), 200) << "the second launch's are compressed";
  change_every_byte(process_file(kChunksFile),
                    [&](size_t at) { EXPECT_THAT(findings(), EndsWith(at < 30 ? "[0]\n" : "[1]\n")) << at; });
}

TEST_F(Damaged, EveryByteOfAProgramIsNoticed) {
  write_three_launches();
  exit();
  change_every_byte(folder / kProgramsFolder / source_file,
                    [&](size_t at) { EXPECT_THAT(findings(), EndsWith("[0-2]\n")) << at; });
}

TEST_F(Damaged, BytesBehindTheEndAreNoticed) {
  write_three_launches();
  exit();
  write_file(process_file(kChunksFile), read_file(process_file(kChunksFile)) + "x");
  EXPECT_THAT(findings(), HasSubstr("1 byte appended"));
  append_bytes(std::string(100, '\0') + "x");
  EXPECT_THAT(findings(), HasSubstr("the journal is damaged"));
}

TEST_F(Damaged, ALaunchCutOutOfTheJournalIsNamed) {
  launch();
  next_serial += 2;
  launch();
  exit();
  EXPECT_THAT(findings(), EndsWith("[1-2]\n"));
}

TEST_F(Damaged, ALongSearchThroughDamageLosesNothingBehindIt) {
  exit();
  // Every fourth byte starts a plausible length, and together they come to far more than is ever checked.
  std::string lengths;
  for (int i = 0; i < 40000; ++i) lengths += header_bytes({0x8080, 0x4040});
  append_bytes(lengths);
  for (const Id id : {100, 101}) {
    flatbuffers::FlatBufferBuilder builder;
    const std::string text(id == 100 ? 1 : 70000, 'x');
    append_table(builder, schema::Body::Name, schema::CreateNameDirect(builder, id, text.c_str()));
  }
  EXPECT_EQ(open().names.size(), 2);
}

TEST_F(Damaged, AFolderThatLostItsJournalChangesNoProcessNumber) {
  exit();
  fs::create_directory(folder / kProcessesFolder / "1-0123456789abcdef");
  EXPECT_EQ(open().info.pid, 42);
  EXPECT_THAT(findings(), HasSubstr("journal is missing"));
}

}  // namespace
}  // namespace clc::format
