#include "launch/unwritten_bytes.hpp"

namespace clc {

UnwrittenBytes::UnwrittenBytes(std::span<const Stretch> stretches) {
  for (const Stretch& stretch : stretches) add(stretch);
}

std::vector<Stretch> UnwrittenBytes::within(const Stretch& bounds) const {
  std::vector<Stretch> found;
  const auto known = allocations_.find(bounds.allocation);
  if (known == allocations_.end()) return found;
  for (const auto& patch : known->second.within(bounds.begin, bounds.end)) {
    if (patch.value && !patch.value->is_written) found.push_back({bounds.allocation, patch.begin, patch.end});
  }
  return found;
}

void UnwrittenBytes::add(const Stretch& stretch) {
  allocations_[stretch.allocation].set(stretch.begin, stretch.end, {});
}

void UnwrittenBytes::write(const Stretch& stretch) {
  if (stretch.begin == 0 && stretch.end == UINT64_MAX) allocations_.erase(stretch.allocation);
  if (!within(stretch).empty()) allocations_[stretch.allocation].set(stretch.begin, stretch.end, {true});
}

void UnwrittenBytes::write(const format::Area& area) {
  if (!allocations_.contains(area.memory)) return;
  for (uint64_t at = 0; at < area.size(); at += area.run_length())
    write(Stretch{area.memory, area.place_of(at), area.place_of(at) + area.run_length()});
}

// What a copy by rows brings counts as written.
void UnwrittenBytes::copy(const format::Area& source, const format::Area& target) {
  const bool is_whole = !source.has_gaps() && !target.has_gaps();
  const std::vector<Stretch> brought =
      is_whole ? within({source.memory, source.offset, source.end()}) : std::vector<Stretch>();
  write(target);
  for (const Stretch& each : brought)
    add({target.memory, each.begin - source.offset + target.offset,
         each.end - source.offset + target.offset});
}

}  // namespace clc
