#include "host/model/uses.hpp"

#include <CL/cl.h>

namespace clc::host {
namespace {

using format::MemoryUse;

// A box of more counts as using some of what it spans.
constexpr uint64_t kMostRows = 1 << 14;

uint64_t likeness_of(const format::Launch& launch) {
  uint64_t hash = hash64(bytes_of(launch.packed_arguments), launch.site->kernel);
  for (const auto* sizes : {&launch.site->global, &launch.site->local, &launch.site->offset})
    hash = hash64(std::as_bytes(std::span(*sizes)), hash);
  return hash;
}

Stretch stretch_of(const format::Memory& view) {
  return {view.allocation, view.offset, view.offset + view.size};
}

// Kernels and the host order their accesses to it among themselves.
bool has_atomics(const format::Memory& allocation) {
  return allocation.kind == format::MemoryKind::Svm && (allocation.flags & CL_MEM_SVM_ATOMICS) != 0;
}

}  // namespace

UseReader::UseReader(Subject& subject, const Allocations* wanted, const Footprints& footprints)
    : subject_(subject), wanted_(wanted), footprints_(footprints) {
  for (const auto& [number, footprint] : footprints)
    by_likeness_[likeness_of(*process_.find_launch(number))] = &footprint;
}

const std::vector<Use>& UseReader::uses_of(CallNumber call) {
  uses_.clear();
  const format::HostCallLists lists = process_.host_calls.lists(call);
  const format::Transfer* const transfer = subject_.transfer_of(call);
  // A user event that is set to an error ends them unrun.
  if (lists.launches.empty() && (transfer == nullptr || transfer->timing.state != format::State::kFailed)) {
    for (const MemoryUse& listed : lists.uses) add_listed(listed, nullptr);
  }
  for (const uint64_t number : lists.launches) {
    const format::Launch* const launch = process_.find_launch(number);
    if (launch == nullptr || launch->timing.state == format::State::kFailed) continue;
    const size_t first = uses_.size();
    add_arguments(*launch);
    for (const MemoryUse& listed : lists.uses) add_listed(listed, launch);
    if (footprints_.empty() || uses_.size() == first) continue;
    if (const auto own = footprints_.find(number); own != footprints_.end()) {
      narrow_to(own->second, true, first);
    } else if (const auto alike = by_likeness_.find(likeness_of(*launch)); alike != by_likeness_.end()) {
      narrow_to(*alike->second, false, first);
    }
  }
  return uses_;
}

void UseReader::add_listed(const MemoryUse& listed, const format::Launch* launch) {
  const format::Area& area = listed.area;
  const format::Memory* const view = area.memory != 0 ? &process_.memory.at(area.memory) : nullptr;
  const Stretch base = view != nullptr ? stretch_of(*view) : Stretch();
  if (!is_wanted(base.allocation)) return;
  const bool is_by_rows = area.has_gaps() && area.rows * area.slices <= kMostRows;
  for (uint64_t row = 0; row < (is_by_rows ? area.rows * area.slices : 1); ++row) {
    const uint64_t begin =
        area.offset + row / area.rows * area.slice_pitch + row % area.rows * area.row_pitch;
    const Stretch bytes{base.allocation, base.begin + begin,
                        base.begin + (is_by_rows ? begin + area.width : area.end())};
    uses_.push_back({.bytes = bytes,
                     .object = view != nullptr && !format::is_pointer_memory(view->kind) ? base : bytes,
                     .launch = launch,
                     .writes = (listed.mode & MemoryUse::kWrites) != 0,
                     .is_certain = launch == nullptr && (is_by_rows || !area.has_gaps()),
                     .frees = (listed.mode & MemoryUse::kFrees) != 0,
                     .is_undeclared = (listed.mode & MemoryUse::kIsUndeclared) != 0});
  }
}

void UseReader::add_arguments(const format::Launch& launch) {
  format::unpack_arguments(launch.packed_arguments, arguments_);
  for (size_t index = 0; index < arguments_.size(); ++index) {
    if (!arguments_[index].names_memory()) continue;
    const format::Memory& view = process_.memory.at(arguments_[index].id);
    if (!is_wanted(view.allocation) || view.size == 0) continue;
    const Parameter* const parameter =
        wanted_ != nullptr ? subject_.parameter(process_.kernel_of(launch), index) : nullptr;
    if (parameter != nullptr && parameter->kind == Parameter::Kind::kValue) continue;
    const bool only_reads =
        (parameter != nullptr && parameter->access == Access::kReadOnly) ||
        ((view.flags | process_.memory.at(view.allocation).flags) & CL_MEM_READ_ONLY) != 0;
    uses_.push_back({stretch_of(view), stretch_of(view), &launch, static_cast<int>(index), !only_reads});
  }
}

// The uses from `first` on are what the launch may do.
void UseReader::narrow_to(const Footprint& footprint, bool is_own, size_t first) {
  const std::vector<Use> possible(uses_.begin() + static_cast<ptrdiff_t>(first), uses_.end());
  uses_.resize(first);
  for (const Touch& touch : footprint) {
    const auto holds = [&](const Use& each) {
      return each.bytes.allocation == touch.bytes.allocation && each.bytes.begin <= touch.bytes.begin &&
             touch.bytes.begin < each.bytes.end;
    };
    auto through = std::ranges::find_if(
        possible, [&](const Use& each) { return holds(each) && each.writes == touch.writes; });
    if (through == possible.end()) through = std::ranges::find_if(possible, holds);
    if (through == possible.end()) continue;
    Use& use = uses_.emplace_back(*through);
    use.bytes = touch.bytes;
    if (format::is_pointer_memory(process_.memory.at(touch.bytes.allocation).kind)) use.object = touch.bytes;
    use.writes = touch.writes;
    use.is_certain = is_own && touch.is_certain;
  }
}

Allocations contested_allocations(Subject& subject) {
  const format::Process& process = subject.process;
  const Footprints none;
  UseReader reader(subject, nullptr, none);
  Allocations contested;
  std::unordered_map<format::Id, format::Id> queues;
  for (CallNumber call = 1; call <= process.host_calls.size(); ++call) {
    const format::HostCallRecord& record = process.host_calls[call];
    if (!is_one_of(record.kind, {format::HostCallKind::kCommand, format::HostCallKind::kFree})) continue;
    const format::Transfer* const transfer = subject.transfer_of(call);
    const bool is_plain = (record.flags & format::HostCallRecord::kAfterQueue) != 0 &&
                          (transfer == nullptr || transfer->kind != format::TransferKind::kMap);
    for (const Use& use : reader.uses_of(call)) {
      const format::Id allocation = use.bytes.allocation;
      if (queues.try_emplace(allocation, record.queue).first->second != record.queue || !is_plain ||
          use.is_undeclared)
        contested.insert(allocation);
    }
  }
  std::erase_if(contested,
                [&](format::Id each) { return each != 0 && has_atomics(process.memory.at(each)); });
  return contested;
}

}  // namespace clc::host
