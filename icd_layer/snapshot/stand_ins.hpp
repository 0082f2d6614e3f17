#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "icd_layer/core/driver.hpp"
#include "icd_layer/core/per_process.hpp"

namespace clc::layer {

// A queued snapshot gives the application its last read's event, so that whatever follows the kernel follows
// the read too. Queries about such a stand-in are answered from the kernel's own event.
class StandIns {
 public:
  struct Entry {
    std::shared_ptr<const Event> kernel;
    cl_uint references = 0;  // the application's
  };

  void add(cl_event stand_in, Event kernel);
  // `kernel` is null for any other event.
  Entry find(cl_event event);
  void retain(cl_event event);
  void release(cl_event event);

 private:
  std::atomic<bool> was_ever_used_ = false;
  std::mutex mutex_;
  std::map<cl_event, Entry> entries_;
};

inline StandIns& stand_ins() { return per_process<StandIns>(); }

}  // namespace clc::layer
