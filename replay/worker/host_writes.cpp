#include "replay/worker/host_writes.hpp"

#include <CL/cl.h>

#include "common/base/one_of.hpp"

namespace clc::replay {
namespace {

bool host_can_write(const format::Memory& allocation) {
  using enum format::MemoryKind;
  return is_one_of(allocation.kind, {Svm, UsmHost, UsmShared}) ||
         (allocation.flags & CL_MEM_USE_HOST_PTR) != 0;
}

}  // namespace

bool find_host_writes(const format::Process& process, const ChainCheck& check,
                      const std::optional<Footprint>& footprint, uint64_t at, ByteView expected,
                      std::span<std::byte> actual) {
  if (!host_can_write(process.memory.at(check.area.memory)) || text_of(expected) == text_of(actual))
    return false;
  const std::vector<std::byte> before = check.range.before.read(at, expected.size());
  std::vector<bool> is_written(expected.size());
  const uint64_t start = check.area.offset + at;
  for (const Touch& touch : footprint ? std::span(*footprint) : std::span<const Touch>()) {
    if (!touch.writes || touch.bytes.allocation != check.area.memory) continue;
    for (uint64_t place = std::max(touch.bytes.begin, start);
         place < std::min(touch.bytes.end, start + expected.size()); ++place)
      is_written[place - start] = true;
  }
  bool has_some = false;
  for (size_t index = 0; index < expected.size(); ++index) {
    if (actual[index] != before[index] || actual[index] == expected[index] || is_written[index]) continue;
    has_some = true;
    if (footprint) actual[index] = expected[index];
  }
  return has_some;
}

}  // namespace clc::replay
