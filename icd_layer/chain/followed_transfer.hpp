#pragma once

#include "icd_layer/objects/command.hpp"
#include "icd_layer/objects/transfer.hpp"

namespace clc::layer {

// Under --snapshot chain, so that an unmapping can tell what the host may have written.
void remember_mapping(const Transfer& map, const void* pointer);
void forget_mapping(const Transfer& unmap);

// Records where a transfer goes, and in a chain, the bytes that pass between host and device. Those of a
// call that does not block are read from the device behind it, since the host's may not be there yet.
// It lives within a Command, and never throws: what it cannot record ends the chain.
class FollowedTransfer {
 public:
  // Before the driver has the transfer.
  FollowedTransfer(const Queue& queue, const Transfer& transfer);

  // Then the application must not get the transfer's own event, but the one that finish() gives it.
  bool hides_event() const { return has_cargo_ && transfer_.is_blocking == CL_FALSE; }
  void accepted(uint64_t serial, const Event& event);
  void finish(Command& command, cl_event* applications);

 private:
  void store_at_once();
  Event store_later(Command& command);

  const Queue& queue_;
  const Transfer& transfer_;
  const bool is_held_ = Hazard::any_lasting();
  bool is_recorded_ = true;
  bool has_source_ = false;
  bool has_target_ = false;
  bool is_open_ = false;  // the source, to the host
  bool has_cargo_ = false;
  std::optional<format::Area> unmapped_;
  format::Area cargo_;
  uint64_t serial_ = 0;
  Event event_;
};

}  // namespace clc::layer
