#include "launch/unwritten/search.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <set>

#include "launch/unwritten/observer.hpp"

namespace clc::unwritten {
namespace {

using format::Area;
using format::Id;
using format::MemoryKind;
using format::TransferKind;
using Sight = Shadow::Sight;

Findings stored_findings(const format::Process& process) {
  Findings findings;
  const auto add = [&](const Sighting& sighting, Id content) {
    if (const auto marks = process.marks.find(content); marks != process.marks.end())
      findings[sighting] = marks->second;
  };
  for (const format::Launch& launch : process.launches) {
    for (size_t i = 0; launch.snapshot != nullptr && i < launch.snapshot->inputs.regions.size(); ++i) {
      add({launch.place, i}, launch.snapshot->inputs.regions[i].content());
      if (launch.snapshot->outputs)
        add({launch.place, i, true}, launch.snapshot->outputs->regions[i].content());
    }
  }
  for (const auto& [place, holding] : process.links.holdings) add({place}, holding.content);
  for (const auto& [place, route] : process.links.routes) add({place}, route.content);
  return findings;
}

// Goes through a process's commands in the order of its journal.
class Search {
 public:
  Search(CaptureTypes& types, const format::Process& process) : types_(types), process_(process) {
    for (const format::Leftovers& each : process.leftovers) {
      if (each.launches_before == 0) births_[each.memory] = each.content;
      if (each.launches_before != 0) carried_.emplace(each.launches_before - 1, &each);
    }
  }

  Findings run(uint64_t until) && {
    auto launch = process_.launches.begin();
    auto transfer = process_.transfers.begin();
    auto holding = process_.links.holdings.begin();
    while (true) {
      const uint64_t of_launch = launch != process_.launches.end() ? launch->place : UINT64_MAX;
      const uint64_t of_transfer = transfer != process_.transfers.end() ? transfer->place : UINT64_MAX;
      const uint64_t place = std::min(
          {of_launch, of_transfer, holding != process_.links.holdings.end() ? holding->first : UINT64_MAX});
      if (place >= until) return std::move(findings_);
      if (place == of_launch) {
        add_launch(*launch++);
      } else if (place == of_transfer) {
        add_transfer(*transfer++);
      } else {
        observe_with_copies({place}, whole(holding->second.memory), holding->second.content);
        ++holding;
      }
    }
  }

 private:
  Area in_allocation(Area area) const {
    const format::Memory& view = process_.memory.at(area.memory);
    area.memory = view.allocation;
    area.offset += view.offset;
    return area;
  }
  Area whole(Id view) const { return in_allocation({view, 0, process_.memory.at(view).size}); }

  static bool is_open_to_host(const format::Memory& memory) {
    return is_one_of(memory.kind, {MemoryKind::UsmHost, MemoryKind::UsmShared}) ||
           (memory.kind == MemoryKind::Svm && (memory.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0);
  }

  Allocation& allocation_of(const Area& area) {
    const auto [entry, is_new] = allocations_.try_emplace(area.memory);
    if (is_new) create(process_.memory.at(area.memory), entry->second);
    return entry->second;
  }

  void create(const format::Memory& memory, Allocation& allocation) {
    const bool has_contents = memory.kind != MemoryKind::Svm && !format::is_usm(memory.kind) &&
                              (memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
    if (has_contents || !memory.variable.empty() || process_.info.lists_leftovers) return;
    // On a CPU, the host gets away with writing any memory that has an address.
    if (format::is_pointer_memory(memory.kind)) allocation.mark_of_fresh = Mark::kUnchanged;
    const auto birth = births_.find(memory.id);
    if (birth == births_.end()) {
      allocation.shadow.set_sight(0, memory.size, Sight::kFresh);
    } else if (birth->second != 0) {
      leave(whole(memory.id), birth->second, Mark::kUntouched);
    }
    const bool is_reached_unseen = format::is_pointer_memory(memory.kind) && memory.id <= newest_reachable_;
    if (has_unseen_writes_ || is_open_to_host(memory) || is_reached_unseen)
      allocation.shadow.touch(0, memory.size);
    if (format::is_pointer_memory(memory.kind)) untouched_pointers_.push_back(memory.id);
  }

  void leave(const Area& area, Id content, Mark mark) {
    try {
      observer_.leave(allocation_of(area), area, content, mark);
    } catch (const format::Unreadable&) {
      allocation_of(area).shadow.set_sight(area.offset, area.end(), Sight::kUntold);
    }
  }

  void touch(const Area& area) { allocation_of(area).shadow.touch(area.offset, area.offset + area.width); }

  // Where the launch's argument points, and as far as it may reach.
  std::optional<Area> area_of(const format::Argument& argument) const {
    if (!argument.names_memory()) return std::nullopt;
    Area area = whole(argument.id);
    const uint64_t offset = argument.kind == format::Argument::Kind::kPointer ? argument.offset : 0;
    if (offset >= area.width) return std::nullopt;
    area.offset += offset;
    area.width -= offset;
    return area;
  }

  bool may_write(const format::Launch& launch, size_t argument) {
    const auto [entry, is_new] = signatures_.try_emplace(launch.site->kernel);
    if (is_new) entry->second = types_.signature(process_, process_.kernel_of(launch));
    const std::optional<Signature>& signature = entry->second;
    return !signature || argument >= signature->parameters.size() ||
           signature->parameters[argument].access != Access::kReadOnly;
  }

  // `has_run`: the launch's writes are done. Before, it only gives types to memory that has none.
  void use_arguments(const format::Launch& launch, std::span<const format::Argument> arguments,
                     bool has_run) {
    for (size_t index = 0; index < arguments.size(); ++index) {
      const std::optional<Area> area = area_of(arguments[index]);
      if (!area) continue;
      Allocation& allocation = allocation_of(*area);
      const uint64_t end = area->offset + area->width;
      const bool has_use = allocation.uses.within(area->offset, area->offset + 1).front().value.has_value();
      const bool writes =
          has_run && allocation.shadow.is_followed(area->offset, end) && may_write(launch, index);
      if (writes) touch(*area);
      if (writes || !has_use) allocation.uses.set(area->offset, end, {&launch, index});
    }
  }

  void add_launch(const format::Launch& launch) {
    // A command buffer's copies and fills leave no record.
    if (launch.site->call == format::LaunchCall::CommandBuffer && !std::exchange(has_unseen_writes_, true)) {
      for (const auto& entry : allocations_) touch(whole(entry.first));
    }
    for (; !carried_.empty() && carried_.begin()->first <= launch.number; carried_.erase(carried_.begin())) {
      const format::Leftovers& each = *carried_.begin()->second;
      leave(whole(each.memory), each.content, each.untouched ? Mark::kUntouched : Mark::kUnchanged);
    }
    const std::vector<format::Argument> arguments = launch.arguments();
    if (launch.snapshot == nullptr) {
      use_arguments(launch, arguments, true);
      note_sources(launch, arguments);
      return touch_pointers(launch, arguments);
    }
    const format::Snapshot& snapshot = *launch.snapshot;
    // A command that was enqueued later may have run first, or the memory may be another's.
    const bool is_exposed =
        !snapshot.inputs.caveats.empty() || !snapshot.outputs || snapshot.outputs->window_end_ns != 0;
    use_arguments(launch, arguments, false);
    for (size_t i = 0; i < snapshot.inputs.regions.size(); ++i) {
      const Area area = whole(snapshot.inputs.regions[i].memory());
      if (is_exposed) allocation_of(area).mark_of_fresh = Mark::kUnchanged;
      observe_with_copies({launch.place, i}, area, snapshot.inputs.regions[i].content());
    }
    use_arguments(launch, arguments, true);
    for (const format::Region& region : snapshot.inputs.regions) {
      const Area area = whole(region.memory());
      if (format::is_pointer_memory(process_.memory.at(area.memory).kind)) touch(area);
    }
    if (snapshot.outputs) add_outputs(launch, arguments, snapshot.outputs->regions);
  }

  // Without a snapshot, it may have followed a pointer to any that there were.
  void touch_pointers(const format::Launch& launch, std::span<const format::Argument> arguments) {
    for (const Id each : std::exchange(untouched_pointers_, {})) touch(whole(each));
    for (; next_lifetime_ < process_.lifetimes.size() &&
           process_.lifetimes[next_lifetime_].host_ns <= launch.host_ns;
         ++next_lifetime_)
      newest_reachable_ = std::max(newest_reachable_, process_.lifetimes[next_lifetime_].id);
    for (const format::Argument& argument : arguments)
      newest_reachable_ = std::max(newest_reachable_, argument.id);
  }

  void add_source(const Area& area, CopyFinder& finder) {
    constexpr uint64_t kOverlap = 16;
    const Shadow& shadow = allocation_of(area).shadow;
    const uint64_t end = area.offset + area.width;
    for (uint64_t at = area.offset; at < end && shadow.has_marks(at, end); at += format::kChunkSize)
      finder.add_source(shadow.get(at, std::min<uint64_t>(end - at, format::kChunkSize + kOverlap)));
  }

  // What a kernel without a snapshot copies shows only later.
  void note_sources(const format::Launch& launch, std::span<const format::Argument> arguments) {
    for (size_t from = 0; from < arguments.size(); ++from) {
      const std::optional<Area> source = area_of(arguments[from]);
      if (!source || !allocation_of(*source).shadow.is_followed(source->offset, source->end()) ||
          may_write(launch, from))
        continue;
      // The capture has leftovers only of memory that some snapshot holds.
      const bool is_unknown = allocation_of(*source).shadow.has(Sight::kFresh, source->offset, source->end());
      for (size_t to = 0; to < arguments.size(); ++to) {
        const std::optional<Area> target = area_of(arguments[to]);
        if (!target || target->memory == source->memory || !may_write(launch, to) ||
            !flows_.emplace(arguments[from].id, target->memory).second)
          continue;
        add_source(*source, finders_[target->memory]);
        if (is_unknown)
          allocation_of(*target).shadow.set_sight(target->offset, target->end(), Sight::kUntold);
      }
    }
  }

  void observe_with_copies(const Sighting& sighting, const Area& area, Id content) {
    observe(sighting, area, content, [&] {
      const auto finder = finders_.find(area.memory);
      if (finder != finders_.end() &&
          std::exchange(searched_[{area.memory, area.offset}], content) != content)
        observer_.find_copies(finder->second, allocation_of(area), area, 0, content);
    });
  }

  void add_outputs(const format::Launch& launch, std::span<const format::Argument> arguments,
                   std::span<const format::Region> outputs) {
    const std::vector<format::Region>& inputs = launch.snapshot->inputs.regions;
    const auto is_changed = [&](size_t i) { return inputs[i].content() != outputs[i].content(); };
    CopyFinder finder;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!is_changed(i)) add_source(whole(outputs[i].memory()), finder);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Area area = whole(outputs[i].memory());
      observe({launch.place, i, true}, area, outputs[i].content(), [&] {
        if (is_changed(i) && finder.has_sources())
          observer_.find_copies(finder, allocation_of(area), area, inputs[i].content(), outputs[i].content());
      });
    }
    for (size_t index = 0; index < arguments.size(); ++index) {
      const std::optional<Area> area = area_of(arguments[index]);
      const auto place =
          area ? process_.locate(*launch.snapshot, process_.memory.at(arguments[index].id)) : std::nullopt;
      if (!place || !is_changed(place->first)) continue;
      const auto found = findings_.find({launch.place, place->first, true});
      const format::Region& region = outputs[place->first];
      observer_.note_result({&launch, index, area->offset - whole(region.memory()).offset}, region.content(),
                            found != findings_.end() ? found->second : nullptr);
    }
  }

  void observe(
      const Sighting& sighting, const Area& area, Id content,
      const std::function<void()>& before_comparing = [] {}) {
    if (area.size() == 0) return;
    Allocation& allocation = allocation_of(area);
    Shadow& shadow = allocation.shadow;
    MarksRef marks;
    try {
      before_comparing();
      if (!shadow.is_followed(area.offset, area.end()) &&
          !shadow.has(Sight::kUntold, area.offset, area.end()))
        return;
      Latest& latest = latest_[{area.memory, area.offset}];
      if (latest.content != content || latest.version != shadow.version()) {
        if (is_open_to_host(process_.memory.at(area.memory))) shadow.touch(area.offset, area.end());
        observer_.compare(allocation, area, content);
        marks = observer_.judge(allocation, area);
        latest = {content, shadow.version(), marks};
      }
      marks = latest.marks;
    } catch (const format::Unreadable&) {
      shadow.set_sight(area.offset, area.end(), Sight::kUntold);
      marks = observer_.judge(allocation, area);
    }
    if (marks) findings_[sighting] = std::move(marks);
  }

  void add_transfer(const format::Transfer& transfer) {
    const auto entry = process_.links.routes.find(transfer.place);
    const format::Route* route = entry != process_.links.routes.end() ? &entry->second : nullptr;
    // Without a Move, a transfer's place is known only where it fills its memory.
    const auto end_of = [&](Id view, std::optional<Area> format::Route::*end) -> std::optional<Area> {
      if (route != nullptr && route->*end) return in_allocation(*(route->*end));
      if (view == 0 || transfer.bytes == 0 || process_.memory.at(view).size != transfer.bytes)
        return std::nullopt;
      return whole(view);
    };
    const std::optional<Area> source = end_of(transfer.source, &format::Route::source);
    const std::optional<Area> target = end_of(transfer.target, &format::Route::target);
    const bool is_by_host =
        is_one_of(transfer.kind, {TransferKind::kMap, TransferKind::kUnmap, TransferKind::kUnknown});

    const bool shows_source = route != nullptr && route->content != 0 && source && !target;
    if (shows_source) observe_with_copies({transfer.place}, *source, route->content);
    if (is_by_host || !target || transfer.timing.state == format::State::kFailed) {
      if (transfer.kind == TransferKind::kMap && transfer.source != 0) touch(whole(transfer.source));
      if (transfer.target != 0) touch(whole(transfer.target));
    } else if (source) {
      copy(*source, *target);
    } else {
      for (uint64_t at = 0; at < target->size(); at += target->run_length())
        allocation_of(*target).shadow.write(target->place_of(at),
                                            target->place_of(at) + target->run_length());
    }
    if (transfer.source != 0 && transfer.target != 0 && !(source && target)) lose_track_of_copy(transfer);
    if (route != nullptr && route->content != 0 && target) observe({transfer.place}, *target, route->content);
  }

  void copy(const Area& source, const Area& target) {
    const Shadow& from = allocation_of(source).shadow;
    Shadow& to = allocation_of(target).shadow;
    for (uint64_t at = 0, size = 0; at < std::min(source.size(), target.size()); at += size) {
      size = std::min(source.run_length() - at % source.run_length(),
                      target.run_length() - at % target.run_length());
      to.copy(from, source.place_of(at), target.place_of(at), size);
    }
    if (format::is_pointer_memory(process_.memory.at(target.memory).kind))
      untouched_pointers_.push_back(target.memory);
    if (has_unseen_writes_) to.touch(target.offset, target.end());
  }

  void lose_track_of_copy(const format::Transfer& transfer) {
    const Area source = whole(transfer.source);
    const Area target = whole(transfer.target);
    const Shadow& from = allocation_of(source).shadow;
    const uint64_t end = source.offset + source.width;
    if (from.is_followed(source.offset, end) || from.has(Sight::kUntold, source.offset, end))
      allocation_of(target).shadow.set_sight(target.offset, target.offset + target.width, Sight::kUntold);
  }

  // So that memory which stays as it is costs nothing more.
  struct Latest {
    Id content = 0;
    uint64_t version = 0;
    MarksRef marks;
  };

  CaptureTypes& types_;
  const format::Process& process_;
  Observer observer_{types_, process_};
  std::map<Id, Id> births_;                                    // by allocation
  std::multimap<uint64_t, const format::Leftovers*> carried_;  // by launch
  std::map<Id, Allocation> allocations_;
  std::map<Id, std::optional<Signature>> signatures_;  // by kernel
  std::map<std::pair<Id, uint64_t>, Latest> latest_;   // by allocation and offset
  std::map<Id, CopyFinder> finders_;                   // by the allocation that may have got their bytes
  std::map<std::pair<Id, uint64_t>, Id> searched_;     // the last content that those were looked for in
  std::set<std::pair<Id, Id>> flows_;
  std::vector<Id> untouched_pointers_;
  Id newest_reachable_ = 0;  // ids rise with time
  size_t next_lifetime_ = 0;
  bool has_unseen_writes_ = process_.has_unseen_writes();
  Findings findings_;
};

}  // namespace

Findings search(CaptureTypes& types, const format::Process& process, uint64_t until) {
  if (process.info.marked) return stored_findings(process);
  const auto is_of_poison = [](const format::Notice& notice) { return notice.text.starts_with("--poison"); };
  if (process.info.poisoned && std::ranges::none_of(process.notices, is_of_poison)) return {};
  return Search(types, process).run(until);
}

}  // namespace clc::unwritten
