#include "replay/plan/write_history.hpp"

#include <CL/cl.h>

namespace clc::replay {
namespace {

bool is_written_unseen(const format::Memory& allocation) {
  using format::MemoryKind;
  return !is_one_of(allocation.kind, {MemoryKind::Buffer, MemoryKind::Svm, MemoryKind::UsmDevice}) ||
         !allocation.variable.empty() ||
         (allocation.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER)) !=
             0;
}

}  // namespace

WriteHistory::WriteHistory(const format::Process& process) : process_(process) {
  // A command buffer's copies and fills leave no record, nor does what a native kernel is given.
  const auto is_opaque = [](const auto& site) {
    return is_one_of(site.second.call, {format::LaunchCall::CommandBuffer, format::LaunchCall::Native});
  };
  if (process.has_unseen_writes() || std::ranges::any_of(process.sites, is_opaque)) return;
  for (const auto& [id, memory] : process.memory) {
    if (id == memory.allocation && !is_written_unseen(memory)) at_start_.push_back({id, 0, memory.size});
  }
  restart();
}

void WriteHistory::restart() {
  now_ = UnwrittenBytes(at_start_);
  launches_ = transfers_ = 0;
  with_address_.clear();
  for (const Stretch& each : at_start_) {
    if (format::is_pointer_memory(process_.memory.at(each.allocation).kind))
      with_address_.push_back(each.allocation);
  }
}

void WriteHistory::follow(const format::Launch& launch) {
  if (const auto known = learnt_.find(&launch); known != learnt_.end()) {
    for (const format::Region& region : launch.snapshot->inputs.regions) {
      const format::Memory& view = process_.memory.at(region.memory());
      now_.write(Stretch{view.allocation, view.offset, view.offset + view.size});
    }
    for (const Stretch& each : known->second) now_.add(each);
    return;
  }
  for (const format::Argument& argument : launch.arguments()) {
    if (argument.names_memory()) now_.write(Stretch{process_.memory.at(argument.id).allocation});
  }
  for (const format::Id id : std::exchange(with_address_, {})) now_.write(Stretch{id});
}

void WriteHistory::follow(const format::Transfer& transfer) {
  const auto entry = process_.links.routes.find(transfer.place);
  const auto area = [&](std::optional<Area> format::Route::*end) -> std::optional<Area> {
    if (entry == process_.links.routes.end() || !(entry->second.*end)) return std::nullopt;
    Area box = *(entry->second.*end);
    const format::Memory& view = process_.memory.at(box.memory);
    box.memory = view.allocation;
    box.offset += view.offset;
    return view.kind == format::MemoryKind::Image ? std::nullopt : std::optional(box);
  };
  const std::optional<Area> source = area(&format::Route::source);
  const std::optional<Area> target = area(&format::Route::target);
  const format::Id written = transfer.kind == format::TransferKind::kMap ? transfer.source : transfer.target;
  if (written == 0) return;
  if (!target || transfer.kind == format::TransferKind::kMap)
    return now_.write(Stretch{process_.memory.at(written).allocation});
  source&& transfer.kind == format::TransferKind::kCopy ? now_.copy(*source, *target) : now_.write(*target);
}

std::vector<Stretch> WriteHistory::before(const Workload& workload) {
  const format::Launch& first = workload.first_launch();
  // Memory that is shared with graphics, say, has other writers.
  if (at_start_.empty() || (first.snapshot != nullptr && !first.snapshot->inputs.caveats.empty())) return {};
  if (!workload.is_chain && asked_.contains(&first)) return asked_[&first];
  if (launches_ > 0 && process_.launches[launches_ - 1].place >= first.place) restart();
  for (;;) {
    const format::Launch& next = process_.launches[launches_];
    for (; transfers_ < process_.transfers.size() && process_.transfers[transfers_].place < next.place;
         ++transfers_)
      follow(process_.transfers[transfers_]);
    if (&next == &first) break;
    follow(process_.launches[launches_++]);
  }

  std::set<format::Id> wanted;
  if (workload.is_chain) {
    for (const Stretch& each : at_start_) wanted.insert(each.allocation);
  } else if (first.snapshot != nullptr) {
    for (const format::Region& region : first.snapshot->inputs.regions)
      wanted.insert(process_.memory.at(region.memory()).allocation);
  }
  // A launch that waited for a user event may have run after transfers that were enqueued behind it.
  for (size_t later = transfers_; later < process_.transfers.size() && first.timing.timed; ++later) {
    const format::Transfer& transfer = process_.transfers[later];
    if (!transfer.timing.timed || transfer.timing.started_ns >= first.timing.ended_ns) break;
    for (const format::Id view : {transfer.source, transfer.target})
      wanted.erase(view != 0 ? process_.memory.at(view).allocation : 0);
  }
  std::vector<Stretch> found;
  for (const format::Id id : wanted) std::ranges::copy(now_.within({id}), std::back_inserter(found));
  return workload.is_chain ? found : asked_[&first] = found;
}

}  // namespace clc::replay
