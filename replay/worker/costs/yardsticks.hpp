#pragma once

#include <string>

#include "probe/listing.hpp"

namespace clc::replay {

// A small kernel, named `measure`, that does one thing over and over. It takes `in`, floats from 0.25 to 0.9
// but for a last one of 0; `out`; a count of rounds; and then any image.
struct Yardstick {
  enum class Memory : uint8_t { kSmall, kImageToRead, kImageToWrite, kLarge };

  std::string name;
  std::string source;
  double times_in_round = 1;
  Memory memory = Memory::kSmall;
  uint64_t bytes =
      0;  // of large memory. It then has one round, and a work-item for every 64 bytes of the largest.
};

constexpr uint32_t kYardstickFloats = 4096;
constexpr uint32_t kYardstickGroup = 64;
constexpr uint32_t kYardstickImageEdge = 256;
constexpr uint64_t kLargestYardstick = 128 << 20;

Yardstick arithmetic_yardstick(const std::string& type);
// Each round has one call, and some additions. With no name, it has only those.
Yardstick function_yardstick(const probe::Operation& operation);
// For an access, an atomic or a barrier.
Yardstick memory_yardstick(const probe::Operation& operation, bool is_contended);
Yardstick bandwidth_yardstick(uint64_t bytes);
Yardstick empty_yardstick();

}  // namespace clc::replay
