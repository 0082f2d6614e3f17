#pragma once

#include "host/timeline/clocks.hpp"
#include "inspect/model/arguments.hpp"
#include "launch/definitions.hpp"

namespace clc::inspect {

// One of the two processes that are compared.
class Side {
 public:
  Side(const Capture& capture, CaptureTypes& types, const Process& process);

  // Poison is the same in every run, and so as good as defined.
  Definition definition_of(const format::Memory& memory, const Launch& launch) const;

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
  const Definitions definitions;

 private:
  std::map<uint64_t, std::pair<const format::Memory*, size_t>>
      pointer_memory_;  // by address, with its ordinal
};

}  // namespace clc::inspect
