// Captures whose checksums are right, and whose contents are not to be believed.
#include <zstd.h>

#include "tests/unit/format/small_capture.hpp"

namespace clc::format {
namespace {

using Foreign = SmallCapture;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_F(Foreign, RecordOverTheLimit) {
  EXPECT_THROW(add(Name{.id = 9, .text = std::string(kMaxRecordSize, 'x')}), Error);
  exit();
  append_bytes(header_bytes({kMaxRecordSize + 1, 0}) + "x");
  EXPECT_THAT(findings(), HasSubstr("over the limit"));
}

TEST_F(Foreign, RecordThatUnpacksToMoreThanItsSize) {
  exit();
  flatbuffers::FlatBufferBuilder builder;
  const std::vector macros(1000, builder.CreateString(std::string(1000, 'x')));
  append_table(builder, schema::Body::Device,
               schema::CreateDeviceDirect(builder, 9, "", "", "", "", "", "", 0, "", &macros));
  EXPECT_THAT(findings(), HasSubstr("unpacks to more than its own size"));
}

TEST_F(Foreign, RecordWithTooManyItems) {
  exit();
  flatbuffers::FlatBufferBuilder builder;
  const std::vector logs(kMaxRecordItems + 1, builder.CreateString(""));
  append_table(builder, schema::Body::BuildResult,
               schema::CreateBuildResultDirect(builder, kBuild, 0, 0, &logs));
  EXPECT_THAT(findings(), HasSubstr("more than 1048576 items"));
}

TEST_F(Foreign, LinksNestedTooDeeply) {
  for (Id id = 100; id < 133; ++id) {
    Build build;
    build.id = id;
    build.origin = Origin::Linked;
    build.inputs = {id == 100 ? kBuild : id - 1};
    build.devices = {kDevice};
    add(build);
  }
  exit();
  EXPECT_THAT(findings(), HasSubstr("deeper than the limit of 32"));
  EXPECT_EQ(open().programs.size(), 33);
}

TEST_F(Foreign, PhasesNestedTooDeeplyCountAsTheOneAroundThem) {
  add(Name{.id = 9, .text = "step"});
  for (int i = 0; i < 1000; ++i) writer->journal().append(PhaseRecord{.name = 9});
  launch();
  for (int i = 0; i < 999; ++i) writer->journal().append(PhaseRecord{});
  launch();
  exit();
  const Process& process = open();
  EXPECT_EQ(process.launches.at(0).phase, 256);
  EXPECT_EQ(process.launches.at(1).phase, 1);
  EXPECT_THAT(capture->warnings(), testing::ElementsAre(HasSubstr("more than 256 deep")));
}

TEST_F(Foreign, ManifestBeyondTheLimits) {
  write_file(folder / kManifestFile, std::string(1000, '['));
  EXPECT_THAT([&] { open(); }, ThrowsMessage<Error>(HasSubstr("nests deeper")));
  std::string keys = "{";
  for (int i = 0; i < 1000; ++i) keys += fmt::format(R"("{}": 0,)", i);
  write_file(folder / kManifestFile, keys);
  EXPECT_THAT([&] { open(); }, ThrowsMessage<Error>(HasSubstr("more entries than the limit")));
}

TEST_F(Foreign, ChunkThatDecompressesToMoreThanAChunk) {
  const std::string zeros(16 * kChunkSize, '\0');
  std::string bomb(1000, '\0');
  bomb.resize(ZSTD_compress(bomb.data(), bomb.size(), zeros.data(), zeros.size(), 1));
  write_file(process_file(kChunksFile), bomb);
  const Hash hash = hash128(bytes_of(zeros).first(kChunkSize));
  const ChunkRef chunk(hash.low, hash.high, 0, bomb.size(), hash64(bytes_of(bomb)));
  add(Content{.id = 9, .size = kChunkSize, .chunks = {chunk}});
  exit();
  EXPECT_THROW(ContentReader(open()).read(9), Error);
}

TEST_F(Foreign, SizesThatContradictEachOther) {
  add(Memory{.id = 10, .allocation = 10, .size = 64});
  add(Memory{.id = 11, .allocation = 10, .offset = 32, .size = UINT64_MAX - 8});
  add(Memory{.id = 12, .allocation = 12, .size = kMaxMemorySize + 1});
  add(Memory{.id = 13,
             .kind = MemoryKind::Image,
             .allocation = 13,
             .size = 4,
             .pixel_size = 4,
             .width = (uint64_t{1} << 62) + 1,
             .height = 1,
             .depth = 1,
             .layers = 1});
  add(Content{.id = 14, .size = uint64_t{1} << 40});
  writer->journal().append(LaunchRecord{.serial = uint64_t{1} << 40, .site = kSite}, "");
  exit();
  const Process& process = open();
  EXPECT_EQ(process.memory.size(), 1);
  EXPECT_TRUE(process.contents.empty());
  EXPECT_TRUE(process.launches.empty());
  EXPECT_FALSE(capture->complete());
}

TEST_F(Foreign, NamesLeadNowhere) {
  write_file(scratch.path() / source_file, kSmallSource);
  open();
  for (const std::string& name : {"../../" + source_file, (scratch.path() / source_file).string(),
                                  source_file + "/..", source_file + std::string(300, 'l'), std::string()}) {
    EXPECT_THROW(capture->read_program_file(name), Error) << name;
  }
}

}  // namespace
}  // namespace clc::format
