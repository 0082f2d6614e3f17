#include "launch/chain/chain_memory.hpp"

#include <cstring>

#include "common/base/text.hpp"
#include "launch/argument_text.hpp"

namespace clc {
namespace {

StoredBytes part_of(StoredBytes bytes, uint64_t from, uint64_t size) {
  bytes.offset += from;
  bytes.size = size;
  return bytes;
}

}  // namespace

void ChainMemory::set(const Area& area, Bytes bytes) {
  changed_.push_back(area.memory);
  const uint64_t step = area.run_length();
  for (uint64_t at = 0; at < area.size(); at += step, bytes.offset += step)
    bytes_[area.memory].set(area.place_of(at), area.place_of(at) + step, bytes);
}

void ChainMemory::copy(const Area& source, const Area& target) {
  changed_.push_back(target.memory);
  const uint64_t step = std::min(source.run_length(), target.run_length());
  for (uint64_t at = 0; at < source.size(); at += step) {
    const uint64_t begin = source.place_of(at);
    const uint64_t shift = target.place_of(at) - begin;
    for (const Patch& patch : bytes_[source.memory].within(begin, begin + step))
      bytes_[target.memory].set(patch.begin + shift, patch.end + shift, patch.value.value_or(Bytes()));
    // Memory that no launch takes, such as a staging buffer, has the types of what was copied into it.
    if (arguments_.contains(target.memory)) continue;
    for (const auto& patch : types_[source.memory].within(begin, begin + step)) {
      if (patch.value) types_[target.memory].set(patch.begin + shift, patch.end + shift, *patch.value);
    }
  }
}

bool ChainMemory::compute(const format::Snapshot& outline) {
  bool is_on_device = true;
  const auto compute_view = [&](const format::Memory& view) {
    Patchwork<Bytes>& bytes = bytes_[view.allocation];
    for (const Patch& patch : bytes.within(view.offset, view.offset + view.size))
      is_on_device &= patch.value && patch.value->kind != Bytes::Kind::kStale;
    bytes.set(view.offset, view.offset + view.size, {Bytes::Kind::kComputed});
  };
  const std::vector<format::Region>& regions = outline.inputs.regions;
  const auto allocation_of = [&](const format::Region& each) {
    return process_.memory.at(each.memory()).allocation;
  };
  const auto [last, is_new] = computed_at_.try_emplace(&outline);
  const auto since = std::span(changed_).subspan(std::exchange(last->second, changed_.size()));
  if (is_new || since.size() >= regions.size()) {
    for (const format::Region& region : regions) compute_view(process_.memory.at(region.memory()));
    return is_on_device;
  }
  for (const format::Id allocation : since) {
    for (auto region = std::ranges::lower_bound(regions, allocation, {}, allocation_of);
         region != regions.end() && allocation_of(*region) == allocation; ++region)
      compute_view(process_.memory.at(region->memory()));
  }
  return is_on_device;
}

void ChainMemory::take_types(const CapturedLaunch& launch) {
  for (const MemoryRange& range : launch.ranges) {
    Patchwork<Typing>& types = types_[range.memory->allocation];
    if (range.type->kind != Type::Kind::kBytes) arguments_.insert(range.memory->allocation);
    uint64_t begin = range.offset;
    for (const auto& patch : types.within(range.offset, range.offset + range.size())) {
      // Floats stay floats when they are passed on as a void*, or cleared as integers.
      const bool says_less =
          patch.value && (range.type->kind == Type::Kind::kBytes ||
                          (holds_floats(*patch.value->range->type) && !holds_floats(*range.type)));
      if (says_less) begin = patch.end;
      types.set(begin, patch.end, {&launch, &range, begin - range.offset});
    }
  }
}

std::vector<std::pair<uint64_t, uint64_t>> ChainMemory::changes(const Patch& patch,
                                                                const StoredBytes& now) const {
  // Whole words, so that no number becomes a mixture of two; and few stretches, since each is a command.
  constexpr uint64_t kWord = 8;
  constexpr uint64_t kLeastGap = 256;
  constexpr size_t kMostStretches = 64;
  const Bytes known = patch.value.value();
  if (known.kind == Bytes::Kind::kStored && known.content == now.content && known.offset == now.offset)
    return {};
  const auto repeat_pattern = [&](uint64_t from, uint64_t count) {
    std::vector<std::byte> bytes(count);
    for (uint64_t i = 0; i < count; ++i)
      bytes[i] = std::byte((*known.pattern)[(known.offset + from + i) % known.pattern->size()]);
    return bytes;
  };
  const HashedBytes before = known.kind == Bytes::Kind::kStored
                                 ? StoredBytes{&reader_, known.content, known.offset, patch.size()}.hashed()
                                 : HashedBytes{{}, 0, patch.size(), repeat_pattern};
  std::vector<std::pair<uint64_t, uint64_t>> changed;
  pieces_of(before, now.hashed(), kWord)(false, [&](uint64_t start, ByteView old, ByteView fresh) {
    for (uint64_t at = 0, size = 0; at < old.size(); at += size) {
      size = std::min(kWord - (patch.begin + start + at) % kWord, old.size() - at);
      if (std::memcmp(&old[at], &fresh[at], size) == 0) continue;
      if (changed.empty() ||
          (start + at - changed.back().second >= kLeastGap && changed.size() < kMostStretches))
        changed.emplace_back(start + at, 0);
      changed.back().second = start + at + size;
    }
  });
  return changed;
}

ChainCheck ChainMemory::check_of(const Area& area, const StoredBytes& expected,
                                 const std::optional<Typing>& typing, const std::string& when) const {
  ChainCheck check{when.empty(), area, {.type = untyped_bytes(), .memory = &process_.memory.at(area.memory)}};
  std::string what = fmt::format("allocation {}", area.memory);
  if (typing) {
    check.typed_by = typing->launch;
    check.range = *typing->range;
    check.argument = check.range.name;
    const uint64_t element = check.range.type->size;
    // A stretch that begins or ends within a vector is still made of its numbers.
    if (typing->offset % element != 0 || area.run_length() % element != 0) {
      const Type& type = *check.range.type;
      if (type.kind == Type::Kind::kVector && typing->offset % size_of(type.scalar) == 0) {
        check.range.type = vector_type(type.scalar);
      } else if (typing->offset % element != 0 || area.has_gaps()) {
        check.range.type = untyped_bytes();
      }
    }
    what = argument_text(check.argument, typing->launch->kernel.name);
    if (typing->offset != 0) what += fmt::format(", from byte {}", typing->offset);
  }
  check.range.name = what + ", " + (when.empty() ? "at the end" : when);
  check.range.after = check.range.before = expected;
  return check;
}

void ChainMemory::add_checks(const Area& area, const StoredBytes& expected, const std::string& when,
                             std::vector<ChainCheck>& checks) {
  const auto patches = types_[area.memory].within(area.offset, area.end());
  if (area.has_gaps() && patches.size() == 1)
    return checks.push_back(check_of(area, expected, patches.front().value, when));
  for (uint64_t at = 0; at < area.size(); at += area.run_length()) {
    const uint64_t begin = area.place_of(at);
    for (const auto& patch : types_[area.memory].within(begin, begin + area.run_length())) {
      checks.push_back(check_of({area.memory, patch.begin, patch.size()},
                                part_of(expected, at + patch.begin - begin, patch.size()), patch.value,
                                when));
    }
  }
}

void ChainMemory::add_checks_of_results(const Area& area, const std::string& when,
                                        std::vector<ChainCheck>& checks) {
  for (const Patch& patch : within(area)) {
    if (!patch.value || !patch.value->is_result) continue;
    add_checks({area.memory, patch.begin, patch.size()},
               {&reader_, patch.value->content, patch.value->offset, patch.size()}, when, checks);
  }
}

void ChainMemory::add_final_checks(std::vector<ChainCheck>& checks, bool of_computed_too) {
  for (const auto& [id, patches] : bytes_) {
    const Area all{id, 0, process_.memory.at(id).size};
    add_checks_of_results(all, "", checks);
    if (!of_computed_too) continue;
    for (const Patch& patch : within(all)) {
      if (patch.value && patch.value->kind == Bytes::Kind::kComputed)
        add_checks({id, patch.begin, patch.size()}, {&reader_, 0, 0, patch.size()}, "", checks);
    }
  }
}

}  // namespace clc
