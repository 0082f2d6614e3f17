#pragma once

#include "launch/captured_launch.hpp"
#include "launch/unwritten/tally.hpp"

namespace clc::replay {

// One launch, held in memory to be changed. To run it is to write it as a capture of its own.
struct Specimen {
  using Bytes = std::shared_ptr<const std::string>;

  struct Region {
    format::Id memory = 0;
    uint64_t element_size = 1;
    Bytes before;  // which may go on past the memory's size
    Bytes after;   // null until the reference has run it
  };

  // Throws format::Unreadable.
  Specimen(const format::Capture& capture, const CapturedLaunch& launch);

  // `folder` must be new or empty.
  void write_capture(const fs::path& folder) const;

  // Whether `id` lies in the allocation of the region.
  bool shares_allocation(const Region& region, format::Id id) const {
    return memory.at(region.memory).allocation == memory.at(id).allocation;
  }
  // Those of `removed` must no longer be reached.
  void forget_regions(const std::function<bool(const Region&)>& removed);

  uint64_t data_bytes() const;
  uint64_t work_items() const;

  const format::Capture* capture;
  format::LaunchRef origin;
  std::string code;     // OpenCL C or SPIR-V; empty for the captured program
  std::string options;  // of `code`
  std::vector<uint64_t> global;
  std::vector<uint64_t> local;
  std::vector<uint64_t> offset;
  std::vector<format::Argument> arguments;
  std::vector<TypedArgument> declared;  // for each argument, as captured
  std::map<format::Id, format::Memory> memory;
  std::vector<Region> regions;
  std::vector<format::Id> indirect;
  unwritten::Tally blanks;  // of the launch as it was captured
};

}  // namespace clc::replay
