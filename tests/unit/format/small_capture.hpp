#pragma once

#include <gmock/gmock.h>

#include "common/base/scratch_folder.hpp"
#include "format/read/content_reader.hpp"
#include "format/read/integrity.hpp"
#include "format/read/stored_files.hpp"
#include "format/schema/layout.hpp"
#include "format/write/capture_folder.hpp"
#include "format/write/process_writer.hpp"

namespace clc::format {

constexpr const char* kSmallSource = "kernel void twice(global int* x) { x[0] *= 2; }\n";

// A capture being written, which so far defines one kernel and a place to launch it.
class SmallCapture : public testing::Test {
 protected:
  enum : Id { kDevice = 1, kQueue, kBuild, kKernel, kSite, kFirstFreeId };

  SmallCapture() {
    create_capture(folder, {.command = {"app", "two words"}, .options = {{"snapshot", "all"}}});
    writer.emplace(folder, ProcessInfo{.pid = 42, .rank = 3, .host = "host"}, UINT64_MAX);
    add(Device{.id = kDevice, .name = "a device"});
    add(Queue{.id = kQueue, .device = kDevice});
    Build build;
    build.id = kBuild;
    build.devices = {kDevice};
    source_file = writer->store_program_file(kSmallSource, "cl");
    build.files.emplace_back(std::make_unique<ProgramFile>())->file = source_file;
    add(build);
    Kernel kernel;
    kernel.id = kKernel;
    kernel.build = kBuild;
    kernel.name = "twice";
    add(kernel);
    add(Site{.id = kSite, .kernel = kKernel, .queue = kQueue, .global = {64, 2}});
  }

  template <typename Table>
  void add(const Table& table) {
    writer->journal().append(serialize(table));
  }

  // Its host time is 1000 + its serial, and it runs for 50 + its serial.
  uint64_t launch(const std::vector<Argument>& arguments = {}, Choice choice = Choice::kAutoLimit) {
    const uint64_t serial = next_serial++;
    writer->journal().append(LaunchRecord{serial, kSite, 1000 + serial, choice}, packed_arguments(arguments));
    TimingBatch batch;
    batch.add({2 * serial, 0, 10, 20, 30, static_cast<int64_t>(80 + serial)});
    writer->journal().append(batch);
    return serial;
  }

  Id store(const std::string& bytes) {
    Content content{.id = next_id++, .size = bytes.size()};
    writer->chunks().store(bytes_of(bytes), content.chunks);
    add(content);
    return content.id;
  }

  uint64_t launch_with_snapshot(const std::string& before, const std::string& after) {
    const Id memory = next_id++;
    add(Memory{.id = memory, .allocation = memory, .size = before.size()});
    const uint64_t serial = launch({{.kind = Argument::Kind::kMemory, .id = memory}}, Choice::kChosen);
    Inputs inputs;
    inputs.serial = serial;
    inputs.regions = {{memory, store(before)}};
    add(inputs);
    add(Outputs{.serial = serial, .regions = {{memory, store(after)}}});
    return serial;
  }

  // As a kill would, this leaves the reserved space in the file.
  void die() { writer.reset(); }

  void exit() {
    add(Exit{.host_ns = 5000});
    writer->journal().trim();
    die();
  }

  fs::path process_file(const char* name) const { return list_processes(folder).at(0) / name; }

  // Writes behind a journal that is closed and trimmed.
  void append_bytes(const std::string& bytes) const {
    write_file(process_file(kJournalFile), read_file(process_file(kJournalFile)) + bytes);
  }

  static std::string header_bytes(RecordHeader header) {
    return std::string(text_of(std::as_bytes(std::span(&header, 1))));
  }

  void append_record(const std::string& payload) const {
    const uint32_t checksum = record_checksum(bytes_of(payload), fs::file_size(process_file(kJournalFile)));
    append_bytes(header_bytes({static_cast<uint32_t>(payload.size()), checksum}) + payload);
  }

  template <typename Table>
  void append_table(flatbuffers::FlatBufferBuilder& builder, schema::Body type, Table body) const {
    builder.Finish(schema::CreateRecord(builder, type, body.Union()));
    append_record("\1" + std::string(reinterpret_cast<char*>(builder.GetBufferPointer()), builder.GetSize()));
  }

  const Process& open() { return capture.emplace(folder).process(0); }

  std::string findings() {
    open();
    std::string text;
    for (const Finding& finding : check_integrity(*capture)) {
      text += fmt::format("{} [{}]\n", finding.damage.what, describe_runs(finding.damage.launches));
    }
    return text;
  }

  ScratchFolder scratch;
  const fs::path folder = scratch.path() / "capture";
  std::optional<ProcessWriter> writer;
  std::optional<Capture> capture;
  std::string source_file;
  uint64_t next_serial = 0;
  Id next_id = kFirstFreeId;
};

// Bytes that do not compress.
inline std::string noise(size_t size, uint64_t seed) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>((seed = seed * 6364136223846793005 + 1) >> 56);
  return bytes;
}

}  // namespace clc::format
