#include "icd_layer/snapshot/selection.hpp"
#include "icd_layer/snapshot/snapshot.hpp"

namespace clc::layer {
namespace {

std::vector<format::Region> regions_with(const SnapshotPlan& plan, const std::vector<Id>& contents) {
  std::vector<format::Region> regions;
  for (size_t i = 0; i < contents.size(); ++i) regions.emplace_back(plan.regions[i]->id, contents[i]);
  return regions;
}

format::Choice reason_for(const std::exception& error) {
  if (dynamic_cast<const format::SizeLimitReached*>(&error) != nullptr) return format::Choice::kMaxSize;
  if (dynamic_cast<const format::DescriptorClosed*>(&error) != nullptr) return format::Choice::kFilesClosed;
  return format::Choice::kNoRoom;
}

}  // namespace

void ContentBuilder::add(ByteView piece) {
  try {
    recorder().chunks().store(piece, content_.chunks);
  } catch (const std::exception& error) {
    const format::Choice reason = reason_for(error);
    stop_snapshots(reason, error.what());
    throw Error(format::describe(reason));
  }
  content_.size += piece.size();
}

Id ContentBuilder::finish() {
  content_.id = recorder().new_id();
  recorder().append(content_);
  return content_.id;
}

std::vector<Id> store_copies(const SnapshotPlan& plan, RegionCopies copies) {
  std::vector<Id> contents;
  for (size_t i = 0; i < plan.regions.size(); ++i) {
    ContentBuilder content;
    content.add({copies[i].get(), plan.regions[i]->record.size});
    contents.push_back(content.finish());
    copies[i].reset();
  }
  return contents;
}

void record_inputs(const SnapshotPlan& plan, uint64_t serial, const std::vector<Id>& contents) {
  format::Inputs inputs;
  inputs.serial = serial;
  inputs.regions = regions_with(plan, contents);
  inputs.indirect = plan.indirect;
  for (const format::Caveat& caveat : plan.caveats)
    inputs.caveats.push_back(std::make_unique<format::Caveat>(caveat));
  recorder().append(inputs);
}

void record_outputs(const SnapshotPlan& plan, uint64_t serial, const std::vector<Id>& contents,
                    uint64_t window_begin_ns, uint64_t window_end_ns) {
  recorder().append(
      format::Outputs{{}, serial, regions_with(plan, contents), window_begin_ns, window_end_ns});
}

void omit_snapshot(uint64_t serial, const std::exception& cause) {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&cause) != nullptr;
  const std::string reason = is_memory ? "there was no memory for staging" : cause.what();
  recorder().append(format::Omission{{}, serial, reason});
  if (is_memory) recorder().notice("some snapshots are left out: " + reason);
}

}  // namespace clc::layer
