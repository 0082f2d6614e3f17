#include "format/schema/lane_block.hpp"

#include "format/schema/encoding.hpp"
#include "format/schema/packed.hpp"

namespace clc::format {
namespace {

uint32_t checksum_with(uint32_t so_far, std::string_view payload) {
  return static_cast<uint32_t>(hash64(bytes_of(payload), so_far));
}

std::string_view take_payload(std::string_view& records) {
  const size_t size = records.size() > sizeof(uint16_t) ? load<uint16_t>(records.data()) : 0;
  if (size == 0 || sizeof(uint16_t) + size > records.size()) fail("a launch log's record is cut short");
  const std::string_view payload(records.data() + sizeof(uint16_t), size);
  records.remove_prefix(sizeof(uint16_t) + size);
  return payload;
}

bool is_launch(std::string_view payload) {
  return static_cast<RecordType>(payload.front()) == RecordType::kLaunch;
}

uint64_t serial_in(std::string_view launch) { return Decoder(launch.substr(1)).number(); }

}  // namespace

void LaneBlock::append(std::string_view head, std::string_view tail) {
  const auto size = static_cast<uint16_t>(head.size() + tail.size());
  char* const payload = &records_[filled() + sizeof size];
  std::memcpy(payload - sizeof size, &size, sizeof size);
  std::copy(tail.begin(), tail.end(), std::copy(head.begin(), head.end(), payload));
  commit(filled() + sizeof size + size,
         checksum_with(checksum(), tail.empty() ? head : std::string_view(payload, size)));
  is_taking_serial_ = 0;
}

void LaneBlock::check() const {
  if (filled() > records_.size()) fail("a launch log's length is over the limit");
  uint32_t sum = 0;
  for (std::string_view rest = records(); !rest.empty();) sum = checksum_with(sum, take_payload(rest));
  if (sum != checksum()) fail("a launch log's records are unreadable");
}

void LaneRecords::gather(std::span<const LaneBlock> blocks) {
  launches.clear();
  others.clear();
  first_serial = UINT64_MAX;
  // Within a block, serials ascend.
  for (const LaneBlock& block : blocks) {
    for (std::string_view rest = block.records(); !rest.empty();) {
      const std::string_view payload = take_payload(rest);
      if (!is_launch(payload)) continue;
      first_serial = std::min(first_serial, serial_in(payload));
      break;
    }
  }
  for (const LaneBlock& block : blocks) {
    for (std::string_view rest = block.records(); !rest.empty();) {
      const std::string_view payload = take_payload(rest);
      if (!is_launch(payload)) {
        others.push_back(payload);
        continue;
      }
      const uint64_t index = serial_in(payload) - first_serial;
      if (index >= sizeof(LaneBlocks)) fail("launches are out of order");
      if (index >= launches.size()) launches.resize(std::max(index + 1, 2 * launches.size()));
      launches[index] = payload;
    }
  }
  while (!launches.empty() && launches.back().empty()) launches.pop_back();
}

}  // namespace clc::format
