#include "replay/worker/sanitizer/saved_memory.hpp"

namespace clc::replay {

SavedMemory::SavedMemory(DeviceMemory& memory, const Reach& reach, bool with_allocations)
    : memory_(memory), launch_(reach.launch.captured) {
  const auto save = [&](const Area& area, const MemoryRange* range) {
    parts_.push_back({area, range, memory.read(area, 0, area.size())});
  };
  std::set<format::Id> ranged;
  for (const MemoryRange& range : launch_.ranges) {
    const bool is_beyond_arguments =
        range.role == MemoryRange::Role::kUntyped && range.memory->variable.empty();
    // Applications do write to buffers that they have made read-only.
    if (launch_.access_to(range) == Access::kReadOnly || (is_beyond_arguments && !with_allocations)) continue;
    save(area_of(range), &range);
    ranged.insert(range.memory->allocation);
  }
  for (const Reachable& each : reach.allocations) {
    if (with_allocations && !ranged.contains(each.stretch.allocation))
      save({each.stretch.allocation, each.stretch.begin, each.size()}, nullptr);
  }
}

ByteView SavedMemory::bytes_of(const MemoryRange& range) const {
  const auto part = std::ranges::find(parts_, &range, &Part::range);
  return part != parts_.end() ? part->bytes : ByteView();
}

RunTime SavedMemory::run_from_here(ReadyLaunch& launch) const {
  restore();
  launch.set_arguments();
  memory_.forget_contents();
  return launch.run();
}

void SavedMemory::restore() const {
  for (const Part& part : parts_) {
    memory_.edit(part.area, kBatchSize, [&](uint64_t at, std::span<std::byte> bytes) {
      std::copy_n(&part.bytes[at], bytes.size(), bytes.data());
    });
  }
}

SavedMemory::Likeness SavedMemory::likeness(const Rules& rules) const {
  Likeness worst = Likeness::kIdentical;
  for (const auto& [area, range, bytes] : parts_) {
    const std::vector<std::byte> now = memory_.read(area, 0, area.size());
    if (now == bytes) continue;
    if (range == nullptr) return Likeness::kDifferent;
    Standard standard = rules.standard_for(launch_.kernel.name, launch_.arguments, *range);
    if (standard.ignored) continue;
    Comparison::Verdict verdict = compare(standard, now, bytes).verdict;
    if (verdict == Comparison::Verdict::kMismatch && may_hide_floats(*range) &&
        area.size() % sizeof(float) == 0) {
      standard.type = builtin_type("float");
      verdict = compare(standard, now, bytes).verdict;
    }
    if (verdict == Comparison::Verdict::kMismatch) return Likeness::kDifferent;
    worst = Likeness::kWithinRounding;
  }
  return worst;
}

bool SavedMemory::is_as_captured() const {
  return std::ranges::all_of(parts_, [](const Part& part) {
    return part.range != nullptr && part.range->after &&
           part.range->after->read(0, part.area.size()) == part.bytes;
  });
}

}  // namespace clc::replay
