#pragma once

#include "icd_layer/objects/launch.hpp"

// Saving a launch's memory before and after it. A snapshot that fails is recorded as omitted, and the launch
// goes ahead regardless.
namespace clc::layer {

class NonfiniteCheck;

// Whether a correct program may write it between any two calls.
bool is_open_to_host(Memory& memory);

struct SnapshotPlan {
  void flag(format::Effect effect, const std::string& reason);
  bool is_skipped() const;
  bool is_open_to_host() const;

  // What to read: buffers, images with storage of their own, and allocations that have an address.
  std::vector<std::shared_ptr<Memory>> regions;
  std::vector<Id> indirect;
  std::vector<format::Caveat> caveats;
  std::vector<std::shared_ptr<Lease>> leases;
  // If there is one, the memory goes to it, and not to the capture.
  std::shared_ptr<const NonfiniteCheck> check;
  // If the layer has stopped waiting on the launch's behalf, the reason for losing the snapshot.
  std::string overdue;
};

// Finds all that the launch can reach. Throws Error if it is not safe to read.
SnapshotPlan plan_snapshot(const Launch& launch);

// Waits for the device, stores the inputs, runs the kernel alone and stores the outputs. Only for the holder
// of the gate, and with no hazard. If a wait outlasts `patience`, the rest is queued or given up.
cl_int launch_with_direct_snapshot(const Launch& launch, uint64_t serial, SnapshotPlan plan,
                                   Patience& patience);

// Never waits: queues reads around the kernel, and stores them when a harvest finds them done.
cl_int launch_with_queued_snapshot(const Launch& launch, uint64_t serial, SnapshotPlan plan);

// Each region of a plan, in host memory.
using RegionCopies = std::vector<std::unique_ptr<std::byte[]>>;

// The second half of that, for a kernel that is running, and whose event the application has yet to get. Its
// inputs are stored already, unless the plan has a check.
void queue_outputs(Command& command, const Launch& launch, uint64_t serial, SnapshotPlan plan, Event kernel,
                   RegionCopies unstored_inputs);

// For a launch that was chosen, and gets no snapshot after all.
inline cl_int submit_unobserved(const Launch& launch, uint64_t serial) {
  Command command(launch.queue, Command::Writes::kAnyMemory);
  return submit_launch(command, launch, serial);
}

// Stores one region, piece by piece.
class ContentBuilder {
 public:
  // `may_write` is as ChunkStore::store has it.
  void add(ByteView piece, bool may_write = false);
  // A whole chunk that is stored already.
  void add(const format::ChunkRef& chunk);
  const std::vector<format::ChunkRef>& chunks() const { return content_.chunks; }

  Id finish();
  // Records no more than has changed since the last content of `region`.
  Id finish(Memory& region);

 private:
  format::Content content_;
};

std::vector<Id> store_copies(const SnapshotPlan& plan, RegionCopies copies);

// `contents` has an entry for each of the plan's regions, or none.
void record_inputs(const SnapshotPlan& plan, uint64_t serial, const std::vector<Id>& contents);
void record_outputs(const SnapshotPlan& plan, uint64_t serial, const std::vector<Id>& contents,
                    uint64_t window_begin_ns = 0, uint64_t window_end_ns = 0);
void omit_snapshot(uint64_t serial, const std::exception& cause);

}  // namespace clc::layer
