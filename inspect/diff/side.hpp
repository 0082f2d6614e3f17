#pragma once

#include <set>
#include <unordered_map>

#include "inspect/model/arguments.hpp"
#include "inspect/model/clocks.hpp"
#include "launch/memory_ranges.hpp"

namespace clc::inspect {

// One of the two processes that are compared.
class Side {
 public:
  Side(const Capture& capture, CaptureTypes& types, const Process& process);

  // How much of an allocation the application had defined before a launch.
  enum class Definition : uint8_t {
    kNone,     // it held whatever the driver left there
    kPartly,   // calls or kernels wrote to it, but not all of it at once
    kUnknown,  // the host can write it with no call
    kWhole,
  };
  Definition definition_of(const format::Memory& memory, const Launch& launch) const;
  // Whether a call wrote to the allocation, or mapped it, between a time and a launch.
  bool is_transferred_to(const format::Memory& memory, uint64_t since_ns, const Launch& launch) const;

  // What an address means in any run: which allocation, and where in it.
  struct Pointee {
    bool in_snapshot = false;
    size_t allocation = 0;  // counted through the snapshot, or else through the process
    uint64_t offset = 0;

    bool operator==(const Pointee&) const = default;
  };
  std::optional<Pointee> pointee(uint64_t address, const Launch& launch) const;
  bool has_pointers() const { return !pointer_memory_.empty(); }

  const Capture& capture;
  CaptureTypes& types;
  const Process& process;
  const format::ContentReader reader;
  const Clocks clocks;

 private:
  void find_first_uses();

  std::unordered_map<Id, uint64_t> first_use_ns_;  // by allocation
  std::unordered_map<Id, uint64_t> filled_ns_;     // when a transfer first covered all of it
  std::set<std::pair<Id, uint64_t>> writes_;       // the allocation and the time of each such call
  uint64_t uses_known_until_ns_ = UINT64_MAX;
  std::map<uint64_t, std::pair<const format::Memory*, size_t>>
      pointer_memory_;  // by address, with its ordinal
};

}  // namespace clc::inspect
