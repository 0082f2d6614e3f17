#pragma once

#include "launch/unwritten_bytes.hpp"
#include "replay/engine/workload.hpp"

namespace clc::replay {

// Which bytes of a process's memory are certain to be unwritten, at each launch. A launch counts as writing
// all that it can reach, until the sanitizer has seen what it does write.
class WriteHistory {
 public:
  explicit WriteHistory(const format::Process& process);

  std::vector<Stretch> before(const Workload& workload);
  void learn(const format::Launch& launch, std::vector<Stretch> unwritten_after) {
    learnt_[&launch] = std::move(unwritten_after);
  }

 private:
  void restart();
  void follow(const format::Launch& launch);
  void follow(const format::Transfer& transfer);

  const format::Process& process_;
  std::vector<Stretch> at_start_;
  std::vector<format::Id>
      with_address_;  // that a launch may reach unseen, and that may still have such bytes
  UnwrittenBytes now_;
  size_t launches_ = 0;  // that have been followed
  size_t transfers_ = 0;
  std::map<const format::Launch*, std::vector<Stretch>> learnt_;
  std::map<const format::Launch*, std::vector<Stretch>> asked_;
};

}  // namespace clc::replay
