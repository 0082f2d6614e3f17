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

// A failure to store is the end of all snapshots.
template <typename Work>
void store_or_stop(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    const format::Choice reason = reason_for(error);
    stop_snapshots(reason, error.what());
    throw Error(format::describe(reason));
  }
}

template <typename Record>
void append_within_limit(const Record& record) {
  const flatbuffers::DetachedBuffer bytes = format::serialize(record);
  store_or_stop([&] { recorder().chunks().count_listed(bytes.size()); });
  recorder().append(bytes);
}

void record_leftovers(Memory& allocation) {
  std::unique_lock lock(allocation.history_mutex);
  const std::vector<std::byte> leftovers = std::exchange(allocation.leftovers, {});
  lock.unlock();
  if (leftovers.empty()) return;
  ContentBuilder content;
  content.add(leftovers);
  recorder().append(format::Leftovers{.memory = allocation.id, .content = content.finish()});
}

}  // namespace

void ContentBuilder::add(ByteView piece, bool may_write) {
  store_or_stop([&] { recorder().chunks().store(piece, content_.chunks, may_write); });
  content_.size += piece.size();
}

void ContentBuilder::add(const format::ChunkRef& chunk) {
  content_.chunks.push_back(chunk);
  content_.size += format::kChunkSize;
}

Id ContentBuilder::finish() {
  content_.id = recorder().new_id();
  append_within_limit(content_);
  return content_.id;
}

Id ContentBuilder::finish(Memory& region) {
  record_leftovers(region.allocation());
  const std::lock_guard lock(region.history_mutex);
  if (const Id same = region.history.find(content_.chunks)) return same;
  const Id id = content_.id = recorder().new_id();
  try {
    std::visit([](const auto& record) { append_within_limit(record); },
               region.history.add(std::move(content_)));
  } catch (...) {
    region.history.forget();
    throw;
  }
  return id;
}

std::vector<Id> store_copies(const SnapshotPlan& plan, RegionCopies copies) {
  std::vector<Id> contents;
  for (size_t i = 0; i < plan.regions.size(); ++i) {
    ContentBuilder content;
    content.add({copies[i].get(), plan.regions[i]->record.size});
    contents.push_back(content.finish(*plan.regions[i]));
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
  // A launch that is skipped has only its reasons.
  contents.empty() ? recorder().append(inputs) : append_within_limit(inputs);
}

void record_outputs(const SnapshotPlan& plan, uint64_t serial, const std::vector<Id>& contents,
                    uint64_t window_begin_ns, uint64_t window_end_ns) {
  append_within_limit(
      format::Outputs{{}, serial, regions_with(plan, contents), window_begin_ns, window_end_ns});
}

void omit_snapshot(uint64_t serial, const std::exception& cause) {
  const bool is_memory = dynamic_cast<const std::bad_alloc*>(&cause) != nullptr;
  const std::string reason = is_memory ? "there was no memory for staging" : cause.what();
  recorder().append(format::Omission{{}, serial, reason});
  if (is_memory) recorder().notice("some snapshots are left out: " + reason);
}

}  // namespace clc::layer
