#pragma once

#include "icd_layer/objects/memory.hpp"
#include "icd_layer/objects/queue.hpp"
#include "icd_layer/snapshot/snapshot.hpp"

namespace clc::layer {

// The memory whose final state a chain has yet to store. A callback may use this, since nothing in it waits.
class Members {
 public:
  struct Member {
    std::shared_ptr<Memory> memory;
    const Api* api = nullptr;
    cl_device_id device = nullptr;
    std::shared_ptr<void> kept_context;
    std::shared_ptr<void> kept_memory;
  };

  void add(const Queue& queue, const std::shared_ptr<Memory>& memory);
  void clear();
  // Before a context's last release. Intel's driver would make no more queues for it, though its memory lives
  // on.
  void keep_context(cl_context context);

  // These keep members alive, whatever the application releases, until the result of take_kept() is gone.
  bool keep(const Memory& memory);
  void keep_all();
  std::vector<Member> take_kept();
  // Each counts as 64 KiB to 256 MiB, so that a bound on this allows neither countless small ones nor no
  // large one.
  uint64_t kept_bytes() const { return kept_bytes_; }

 private:
  void keep(Member& member);

  std::mutex mutex_;
  std::map<Id, Member> in_use_;
  std::vector<Member> kept_;
  std::atomic<uint64_t> kept_bytes_ = 0;
};

}  // namespace clc::layer
