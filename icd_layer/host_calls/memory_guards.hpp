#pragma once

#include <deque>

#include "icd_layer/host_calls/host_bytes.hpp"
#include "icd_layer/host_calls/known_order.hpp"
#include "icd_layer/objects/memory.hpp"

namespace clc::layer {

// Hashes of the host's memory, for as long as the application must leave it alone. Not thread-safe.
class MemoryGuards {
 public:
  struct Breach {
    format::HostCallKind kind;
    CallNumber command = 0;
    bool is_unmapped = false;
    Id memory = 0;
  };
  struct OfTransfer {
    CommandRef command;
    format::Area bytes;
    Id memory = 0;  // the allocation at its other end
    bool is_read = false;
    bool is_in_allocation = false;  // of SVM or USM
    bool has_ended = false;
    std::optional<uint64_t> hash;  // none while the device may be writing them
  };
  struct OfMap {
    CallNumber command = 0;
    format::MemoryUse use;
    Id allocation = 0;
    format::Area bytes;
    std::optional<uint64_t> hash;  // only of one for reading
  };

  void add_transfer(OfTransfer transfer);
  // By a command that has not been seen to end.
  bool may_change(const format::Area& bytes) const;
  void check_completed(KnownOrder& order);
  void check_before_user_event(const KnownOrder& order);
  void check_at_exit();

  void add_map(Id memory, const void* pointer, const OfMap& map);
  std::optional<OfMap> take_map(Id memory, const void* pointer);
  bool is_mapped_for_writing(const format::Area& bytes) const;

  // Of CL_MEM_USE_HOST_PTR.
  void add_buffer(const std::shared_ptr<Memory>& buffer);
  void check_buffer(Memory& allocation);
  bool has_buffers_to_renew() const { return !to_renew_.empty(); }
  // For when no command is under way.
  void renew_buffers();
  void forget(const Memory& memory);

  // Before a command that may write them: from then on a change proves nothing.
  void expect_writes(const format::Area& bytes);
  void expect_writes(Memory& allocation, bool is_mapped_back);
  void expect_writes_to_pointers();
  void expect_any_writes();

  std::vector<Breach> breaches;  // for the caller to take

 private:
  struct OfBuffer {
    std::shared_ptr<Memory> memory;
    format::Area bytes;
    std::optional<uint64_t> hash;
    uint64_t uses = 0;
    uint64_t bytes_hashed = 0;
  };

  // Returns whether they are as they were.
  bool check(format::HostCallKind kind, const format::Area& bytes, uint64_t hash, Breach breach);
  template <typename Condition>
  void retire_transfers(Condition is_due);
  void doubt_buffers(const format::Area& bytes);

  std::deque<OfTransfer> transfers_;
  std::multimap<std::pair<Id, const void*>, OfMap> maps_;
  std::map<Id, OfBuffer> buffers_;
  std::set<Id> to_renew_;
};

}  // namespace clc::layer
