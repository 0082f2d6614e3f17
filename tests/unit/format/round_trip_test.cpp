#include "tests/unit/format/small_capture.hpp"

namespace clc::format {
namespace {

using RoundTrip = SmallCapture;
using Compatibility = SmallCapture;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Encoding, NumbersAreLeb128AndZigzag) {
  std::array<char, 2 * kMaxNumberSize> bytes;
  char* end = put_number(put_number(bytes.data(), 624485U), -2);
  EXPECT_EQ(std::string(bytes.data(), end), "\xe5\x8e\x26\x03");

  end = put_number(put_number(bytes.data(), UINT64_MAX), INT64_MIN);
  Decoder decoder({bytes.data(), end});
  EXPECT_EQ(decoder.number(), UINT64_MAX);
  EXPECT_EQ(decoder.number<int64_t>(), INT64_MIN);
  EXPECT_THROW(decoder.number(), Error);
}

TEST_F(RoundTrip, Definitions) {
  launch({{.kind = Argument::Kind::kValue, .bytes = "abcd"}, {.kind = Argument::Kind::kEmpty, .size = 512}});
  exit();
  const Process& process = open();
  EXPECT_THAT(capture->manifest().command, testing::ElementsAre("app", "two words"));
  EXPECT_EQ(process.info.rank, 3);
  const Launch& first = process.launches.at(0);
  EXPECT_EQ(process.kernel_of(first).name, "twice");
  EXPECT_EQ(process.device_of(first).name, "a device");
  EXPECT_THAT(first.site->global, testing::ElementsAre(64, 2));
  EXPECT_EQ(first.arguments().at(0).bytes, "abcd");
  EXPECT_EQ(first.arguments().at(1).size, 512);
  EXPECT_EQ(first.timing.submitted_ns, 20);
  EXPECT_EQ(first.timing.device_ns(), 50);
  EXPECT_EQ(capture->source_tree(process.programs.at(kBuild)).at(0).text, kSmallSource);
  EXPECT_TRUE(capture->complete());
  EXPECT_EQ(findings(), "");
}

TEST_F(RoundTrip, MemoryIsStoredOnceAndReadInAnyRange) {
  const std::string shared = noise(kChunkSize, 1);
  const std::string before = shared + std::string(kChunkSize, 'a') + shared + "tail";
  const std::string after = shared + std::string(kChunkSize, 'b') + shared + "tail";
  launch_with_snapshot(before, after);
  exit();
  const Process& process = open();
  const Snapshot& snapshot = *process.launches.at(0).snapshot;
  const ContentReader reader(process);
  EXPECT_TRUE(text_of(reader.read(snapshot.inputs.regions.at(0).content())) == before);
  const Id output = snapshot.outputs.value().regions.at(0).content();
  EXPECT_TRUE(text_of(reader.read(output)) == after);
  EXPECT_EQ(text_of(reader.read(output, kChunkSize - 2, 5)), after.substr(kChunkSize - 2, 5));
  EXPECT_THROW(reader.read(output, after.size() - 1, 2), Error);
  EXPECT_LT(fs::file_size(process_file(kChunksFile)), 2 * kChunkSize + 1024);
}

TEST_F(RoundTrip, RefusedLaunchesGiveUpTheirNumbers) {
  launch();
  writer->journal().append(RefusalRecord{launch_with_snapshot("lost", "gone"), -54});
  launch_with_snapshot("kept", "here");
  writer->journal().append(RefusalRecord{launch(), -54});
  add(Omission{.serial = launch(), .reason = "no room"});
  exit();
  const Process& process = open();
  ASSERT_EQ(process.launches.size(), 3);
  EXPECT_EQ(process.find_launch(1)->host_ns, 1002);
  EXPECT_EQ(process.find_launch(2)->host_ns, 1004);
  EXPECT_EQ(process.why_no_snapshot(*process.find_launch(2)), "no room");
  EXPECT_EQ(process.snapshots.size(), 1);
  const Id input = process.find_launch(1)->snapshot->inputs.regions.at(0).content();
  EXPECT_EQ(text_of(ContentReader(process).read(input)), "kept");
  EXPECT_EQ(findings(), "");
}

TEST_F(RoundTrip, RunningAndDeadWritersAreToldApart) {
  launch();
  EXPECT_EQ(open().ending, Ending::kRunning);
  die();
  EXPECT_EQ(open().ending, Ending::kDied);
  EXPECT_EQ(open().launches.size(), 1);
  EXPECT_FALSE(capture->complete());
  EXPECT_EQ(findings(), "");
}

TEST_F(RoundTrip, TornTailIsDroppedAndIsNoDamage) {
  launch();
  exit();
  append_bytes(header_bytes({20, kPendingChecksum}) + "half" + std::string(100, '\0'));
  EXPECT_TRUE(open().torn_tail);
  EXPECT_EQ(open().launches.size(), 1);
  EXPECT_THAT(capture->warnings(), testing::Contains(HasSubstr("half written")));
  EXPECT_FALSE(capture->complete());
  EXPECT_EQ(findings(), "");
}

TEST_F(SmallCapture, AnExcerptHoldsTheSnapshotsUnderTheirNumbersAndLittleElse) {
  for (int i = 0; i < 100; ++i) launch();
  writer->journal().append(RefusalRecord{launch(), -5});
  launch({{.kind = Argument::Kind::kValue, .bytes = "repeated"}});
  writer->journal().append(LaunchRecord{next_serial++, kSite, 0, Choice::kChosen, 1}, "");
  launch_with_snapshot("before", "after!");
  open();
  launch_with_snapshot("too", "new");
  const Capture part(capture->excerpt());
  const Process& process = part.process(0);
  EXPECT_EQ(process.launches.size(), 4U);
  EXPECT_EQ(process.find_launch(101)->arguments().at(0).bytes, "repeated");
  EXPECT_EQ(text_of(ContentReader(process).read(
                process.find_launch(102)->snapshot->outputs->regions.at(0).content())),
            "after!");
}

TEST_F(Compatibility, UnknownRecordsAndFieldsAreSkipped) {
  using namespace std::string_literals;
  exit();
  append_record("\x7f a record of a later version");
  flatbuffers::FlatBufferBuilder unknown;
  append_table(unknown, static_cast<schema::Body>(200), schema::CreateExit(unknown, 1));

  flatbuffers::FlatBufferBuilder longer;
  const auto text = longer.CreateString("phase");
  schema::NameBuilder name(longer);
  name.add_id(9);
  name.add_text(text);
  longer.AddElement<uint64_t>(flatbuffers::FieldIndexToOffset(5), 77, 0);
  append_table(longer, schema::Body::Name, name.Finish());

  // Two launches with a field behind their arguments, and their timings with a seventh field.
  append_record("\2\0\5\1\2\0\0\x33"s);
  append_record("\2\1\5\2\2\0\0\x33"s);
  append_record("\5\7"s + "\0\0\2\2\2\x08\x33"s + "\2\0\2\2\2\x0c\x33"s);
  const Process& process = open();
  EXPECT_EQ(process.names.at(9), "phase");
  EXPECT_EQ(process.launches.at(0).timing.device_ns(), 4);
  EXPECT_EQ(process.launches.at(1).timing.device_ns(), 6);
  EXPECT_EQ(findings(), "");
}

TEST_F(Compatibility, NewerMinorVersionOpens) {
  write_file(folder / kManifestFile,
             "\xef\xbb\xbf"
             R"({"format": {"major": 1, "minor": 9}, "new": [{}], "tool_version": "",)"
             "\r\n"
             R"("job": "", "command": [], "options": {}})");
  open();
  EXPECT_EQ(capture->manifest().minor, 9);
}

TEST_F(Compatibility, OtherMajorVersionIsRefusedByName) {
  for (const std::string major : {"2", "1.5", "4294967297"}) {
    write_file(folder / kManifestFile, R"({"format": {"major": )" + major + "}}");
    EXPECT_THAT([&] { open(); }, ThrowsMessage<Error>(HasSubstr("format version " + major + ",")));
  }
}

}  // namespace
}  // namespace clc::format
