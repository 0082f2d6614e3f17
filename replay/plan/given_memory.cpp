#include "replay/plan/given_memory.hpp"

#include "launch/argument_text.hpp"
#include "replay/engine/result_files.hpp"

namespace clc::replay {

bool GivenMemory::Contents::change(const MemoryRange& range, const StoredBytes& captured, const Edit& edit) {
  if (!regions.contains(range.region)) regions[range.region] = captured.reader->read(captured.content);
  const std::span bytes = std::span(regions[range.region]).subspan(captured.offset, range.indexable_size);
  const std::vector earlier(bytes.begin(), bytes.end());
  edit(bytes);
  for (const MemoryRange& other : given) {
    const uint64_t begin = std::max(other.before.offset, captured.offset) - captured.offset;
    const uint64_t end = std::clamp(other.before.offset + other.indexable_size, captured.offset,
                                    captured.offset + bytes.size()) -
                         captured.offset;
    if (other.region == range.region && begin < end &&
        !std::equal(earlier.begin() + begin, earlier.begin() + end, bytes.begin() + begin))
      fail("{} and {} share memory, and are given different values for it", argument_text(other.name),
           argument_text(range.name));
  }
  given.push_back(range);
  return !std::ranges::equal(earlier, bytes);
}

fs::path GivenMemory::Contents::save() const {
  for (const auto& [region, bytes] : regions) save_region(folder.path(), region, bytes);
  return regions.empty() ? fs::path() : folder.path();
}

void GivenMemory::set_input(const MemoryRange& range, const Edit& edit) {
  has_other_inputs_ |= inputs_.change(range, range.before, edit);
}

void GivenMemory::expect(const MemoryRange& range, const Edit& edit) {
  expected_.change(range, range.after.value_or(range.before), edit);
  // A pointer's array goes on through those of later pointers, which are judged under their own names.
  for (const MemoryRange& part : launch_.ranges) {
    if (part.argument && part.memory == range.memory && part.offset - range.offset < range.indexable_size)
      expected_arguments_.insert(*part.argument);
  }
}

void GivenMemory::add_to(Given& given) const {
  if (has_other_inputs_) given.inputs = inputs_.save();
  given.has_other_inputs |= has_other_inputs_;
  given.expected = expected_.save();
  given.expected_arguments = expected_arguments_;
}

}  // namespace clc::replay
