#include "format/read/host_call_log.hpp"

#include "format/read/definitions.hpp"

namespace clc::format {
namespace {

// Rows may overlap, which no driver refuses for the host's side.
bool fits_within(const Area& area, uint64_t size) {
  const auto reach = [](uint64_t count, uint64_t pitch) { return __uint128_t{count - 1} * pitch; };
  return area.width > 0 && area.rows > 0 && area.slices > 0 && area.rows <= UINT32_MAX &&
         area.slices <= UINT32_MAX &&
         reach(area.rows, area.row_pitch) + reach(area.slices, area.slice_pitch) + area.offset + area.width <=
             size;
}

}  // namespace

HostCallLists HostCallLog::lists(CallNumber number) const {
  const Ends begins = ends_before(number);
  const Ends& ends = calls_[number - 1].ends;
  return {{waits_.data() + begins.waits, waits_.data() + ends.waits},
          {launches_.data() + begins.launches, launches_.data() + ends.launches},
          {uses_.data() + begins.uses, uses_.data() + ends.uses}};
}

void HostCallLog::add(const Process& process, Decoder& decoder) {
  const auto record = decoder.fields<HostCallRecord>();
  const auto require = [](bool holds) {
    if (!holds) fail("the record of a call makes no sense");
  };
  if (record.number != size() + 1) fail("the record of a call is lost");
  require(record.map < record.number);
  if (record.queue != 0 || record.kind == HostCallKind::kCommand) referent(process.queues, record.queue);
  if (record.function != 0) referent(process.names, record.function);

  // Without what a refused record has left.
  const Ends begins = ends_before(record.number);
  waits_.resize(begins.waits);
  launches_.resize(begins.launches);
  uses_.resize(begins.uses);
  for (uint64_t left = decoder.number(); left > 0; --left) {
    const uint64_t back = decoder.number();
    require(back > 0 && back < record.number);
    waits_.push_back(record.number - back);
  }
  for (uint64_t left = decoder.number(); left > 0; --left) launches_.push_back(decoder.number());
  for (uint64_t left = decoder.number(); left > 0; --left) {
    const Area& area = uses_.emplace_back(decoder.fields<MemoryUse>()).area;
    require(fits_within(area, area.memory != 0 ? referent(process.memory, area.memory).size : UINT64_MAX));
  }
  calls_.push_back({record, {waits_.size(), launches_.size(), uses_.size()}});
}

void HostCallLog::renumber_launches(const std::function<uint64_t(uint64_t)>& number_of) {
  for (uint64_t& launch : launches_) launch = number_of(launch);
}

}  // namespace clc::format
