#pragma once

#include <set>
#include <unordered_map>

#include "launch/captured_launch.hpp"

namespace clc {

// How much of an allocation the application had defined before a launch.
enum class Definition : uint8_t {
  kNone,     // it held whatever the driver left there
  kPartly,   // calls or kernels wrote to it, but not all of it at once
  kUnknown,  // the host can write it with no call
  kWhole,
};

// Bytes of one region of a snapshot.
struct RegionSpan {
  size_t region = 0;
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
};

// What a process's calls say about who wrote its memory.
class Definitions {
 public:
  explicit Definitions(const format::Process& process);

  Definition before(const format::Memory& memory, const format::Launch& launch) const;
  // Whether a call wrote to the allocation, or mapped it, between a time and a launch.
  bool is_transferred_to(const format::Memory& memory, uint64_t since_ns, const format::Launch& launch) const;

  // The launch's inputs that nothing had written, as far as is certain: whole buffers and images, or under
  // --poison, the words that still hold its pattern.
  std::vector<RegionSpan> unwritten(const CapturedLaunch& captured) const;

 private:
  const format::Process& process_;
  std::unordered_map<format::Id, uint64_t> first_use_ns_;  // by allocation
  std::unordered_map<format::Id, uint64_t> filled_ns_;     // when a transfer first covered all of it
  std::set<std::pair<format::Id, uint64_t>> writes_;       // the allocation and the time of each such call
  uint64_t uses_known_until_ns_ = UINT64_MAX;
};

}  // namespace clc
