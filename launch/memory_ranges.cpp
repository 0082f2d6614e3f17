#include "launch/memory_ranges.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/values/nonfinite.hpp"
#include "launch/argument_text.hpp"

namespace clc {
namespace {

using Role = MemoryRange::Role;

class RangeCutter {
 public:
  RangeCutter(const format::ContentReader* reader, format::LaunchRef launch,
              std::span<const TypedArgument> arguments)
      : reader_(reader),
        process_(*launch.process),
        snapshot_(*launch.launch->snapshot),
        arguments_(arguments) {}

  std::vector<MemoryRange> cut(RegionChoice chosen) && {
    for (size_t index = 0; index < arguments_.size(); ++index) add_argument(index);
    if (chosen) {
      add_rest_of(*chosen);
    } else {
      for (size_t region = 0; region < snapshot_.inputs.regions.size(); ++region) add_rest_of(region);
    }
    return std::move(ranges_);
  }

 private:
  const format::Memory& memory_of(size_t region) const {
    return process_.memory.at(snapshot_.inputs.regions[region].memory());
  }

  // `begin` and `end` count from the start of the allocation.
  MemoryRange& add(MemoryRange range, size_t region, uint64_t begin, uint64_t end) {
    const auto stored = [&](const std::vector<format::Region>& regions) {
      return StoredBytes{reader_, regions.at(region).content(), begin - memory_of(region).offset,
                         end - begin};
    };
    if (range.memory == nullptr) range.memory = &memory_of(region);
    range.region = region;
    range.offset = begin;
    range.before = stored(snapshot_.inputs.regions);
    if (snapshot_.outputs) range.after = stored(snapshot_.outputs->regions);
    range.indexable_size = end - begin;
    covered_[range.memory->allocation].emplace(begin, end);
    return ranges_.emplace_back(std::move(range));
  }

  void add_argument(size_t index) {
    const TypedArgument& argument = arguments_[index];
    if (argument.memory == nullptr || argument.kind == TypedArgument::Kind::kForeign) return;
    const format::Memory& view = *argument.memory;
    const auto place = process_.locate(snapshot_, view);
    if (!place) return;
    // A pointer has no end of its own.
    uint64_t end = view.size;
    uint64_t end_of_type = view.size;
    for (const TypedArgument& other : arguments_) {
      if (other.memory != &view || other.offset <= argument.offset) continue;
      end = std::min(end, other.offset);
      if (other.type->name != argument.type->name) end_of_type = std::min(end_of_type, other.offset);
    }
    add({Role::kArgument, argument.name, index, argument.type, argument.why_untyped, &view}, place->first,
        view.offset + argument.offset, view.offset + end)
        .indexable_size = end_of_type - argument.offset;
  }

  void add_rest_of(std::set<size_t>& regions) {
    for (const MemoryRange& range : ranges_) regions.insert(range.region);
    size_t next = 0;
    for (const size_t region : regions) {
      indirect_count_ += region - std::exchange(next, region + 1);  // those left out keep their numbers
      add_rest_of(region);
    }
  }

  void add_rest_of(size_t region) {
    const format::Memory& memory = memory_of(region);
    const uint64_t end = memory.offset + memory.size;
    auto covered = covered_[memory.allocation];
    covered.emplace(end, end);
    uint64_t at = memory.offset;
    for (const auto& [first, last] : covered) {
      if (at < std::min(first, end)) add_gap(region, at, std::min(first, end));
      at = std::max(at, last);
    }
  }

  void add_gap(size_t region, uint64_t begin, uint64_t end) {
    const format::Memory& memory = memory_of(region);
    const auto add_bytes = [&](Role role, std::string name, uint64_t up_to) {
      if (begin < up_to)
        add({.role = role, .name = std::move(name), .type = untyped_bytes()}, region, begin, up_to);
    };
    if (!format::is_pointer_memory(memory.kind))
      return add_bytes(Role::kOutOfReach, "memory beside an image", end);
    const auto pointer = std::ranges::find_if(
        arguments_, [&](const TypedArgument& each) { return each.memory == &memory && each.offset == end; });
    if (pointer == arguments_.end()) {
      if (!memory.variable.empty())
        return add_bytes(Role::kUntyped, "program-scope variable " + memory.variable, end);
      return add_bytes(Role::kUntyped, fmt::format("indirect allocation {}", indirect_count_++), end);
    }
    const uint64_t first_element = begin + (end - begin) % pointer->type->size;
    add_bytes(Role::kUntyped, "bytes before " + pointer->name, first_element);
    if (first_element == end) return;
    add({Role::kBeforePointer, "memory before " + pointer->name, {}, pointer->type, pointer->why_untyped},
        region, first_element, end);
  }

  const format::ContentReader* reader_;
  const format::Process& process_;
  const format::Snapshot& snapshot_;
  std::span<const TypedArgument> arguments_;
  std::vector<MemoryRange> ranges_;
  std::map<format::Id, std::set<std::pair<uint64_t, uint64_t>>> covered_;  // by allocation
  size_t indirect_count_ = 0;
};

}  // namespace

MemoryRange MemoryRange::as_indexed() const {
  MemoryRange whole = *this;
  whole.before.size = indexable_size;
  if (whole.after) whole.after->size = indexable_size;
  return whole;
}

std::vector<MemoryRange> memory_ranges(const format::ContentReader* reader, format::LaunchRef launch,
                                       std::span<const TypedArgument> arguments, RegionChoice others) {
  if (launch.launch->snapshot == nullptr) return {};
  return RangeCutter(reader, launch, arguments).cut(std::move(others));
}

bool may_hide_floats(const MemoryRange& range) {
  const bool is_plain_bytes = range.type->size == 1 && range.memory->kind != format::MemoryKind::Image;
  return is_plain_bytes || holds_untyped_bytes(*range.type);
}

std::string changed_untyped_memory(const MemoryRange& range, bool has_snapshot) {
  return fmt::format("it changes {}, whose bytes may be of any type ({}--rules can say which)",
                     argument_text(range.name), has_snapshot ? "" : "with --snapshot all, ");
}

std::string untyped_remark(const std::string& why_untyped) {
  return why_untyped.empty() ? "" : " (compared as bytes, with no tolerance: " + why_untyped + ")";
}

}  // namespace clc
