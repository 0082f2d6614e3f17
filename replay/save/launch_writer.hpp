#pragma once

#include "format/write/content_history.hpp"
#include "format/write/process_writer.hpp"
#include "launch/capture_types.hpp"
#include "replay/engine/experiment.hpp"

namespace clc::replay {

// One process of a new capture, with launches made after those of a captured process. Memory and samplers
// keep their ids; all else is numbered behind them.
class LaunchWriter {
 public:
  // `folder` must be a capture already. The launches will have run on `device`.
  LaunchWriter(const format::Capture& capture, const format::Process& process, const fs::path& folder,
               const format::ProcessInfo& info, format::Device device);

  template <typename Table>
  void append(const Table& table) {
    journal().append(format::serialize(table));
  }
  format::JournalWriter& journal() { return writer_.journal(); }
  format::ChunkStore& chunks() { return writer_.chunks(); }
  format::Id queue() const { return queue_; }

  // Each of these returns the new id. A build keeps the device that its options were written for.
  format::Id add_build(const format::Program& like, format::Build build, const SourceTree& files);
  // With an edit of the part that has `kernel`, and further options.
  format::Id add_program(CaptureTypes& types, const format::Program& program,
                         const SourceEdit* edit = nullptr, const std::string& options = "",
                         const std::string& kernel = "");
  format::Id add_kernel(format::Kernel kernel);
  format::Region add_region(format::Id memory, uint64_t size, std::vector<format::ChunkRef> chunks);
  // Its memory must be there.
  void add_launch(format::LaunchRecord launch, format::Site site,
                  const std::vector<format::Argument>& arguments);

 private:
  const format::Capture& capture_;
  const format::Process& process_;
  format::ProcessWriter writer_;
  format::Id last_id_ = 0;
  format::Id queue_ = 0;
  std::map<const format::Device*, format::Id> devices_;
  std::map<std::tuple<format::Id, WorkSize, WorkSize, WorkSize>, format::Id> sites_;
  std::set<format::Id> samplers_;
  std::map<format::Id, format::ContentHistory> histories_;  // by memory
};

}  // namespace clc::replay
