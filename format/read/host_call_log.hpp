#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "format/schema/host_calls.hpp"

namespace clc::format {

struct Process;

// A process's calls under --sanitize, by number. A launch is listed by its own number.
class HostCallLog {
 public:
  CallNumber size() const { return calls_.size(); }
  const HostCallRecord& operator[](CallNumber number) const { return calls_[number - 1].record; }
  HostCallLists lists(CallNumber number) const;

  // Throws Error if the record makes no sense, or an earlier one is lost.
  void add(const Process& process, Decoder& decoder);
  void renumber_launches(const std::function<uint64_t(uint64_t)>& number_of);

 private:
  struct Ends {
    size_t waits = 0;
    size_t launches = 0;
    size_t uses = 0;
  };
  struct Call {
    HostCallRecord record;
    Ends ends;
  };

  Ends ends_before(CallNumber number) const { return number > 1 ? calls_[number - 2].ends : Ends(); }

  std::deque<Call> calls_;
  std::vector<CallNumber> waits_;
  std::vector<uint64_t> launches_;
  std::vector<MemoryUse> uses_;
};

}  // namespace clc::format
