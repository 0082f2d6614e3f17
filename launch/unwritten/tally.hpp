#pragma once

#include <set>
#include <string>
#include <vector>

#include "launch/stored_bytes.hpp"

namespace clc::unwritten {

// What has been left out of something to share.
class Tally {
 public:
  void add(const std::string& name, const StoredBytes& bytes);
  void add(const std::string& name, uint64_t blanked, bool may_be_more);
  // None if there is nothing to say.
  std::vector<std::string> lines() const;

 private:
  uint64_t blanked_ = 0;
  std::set<std::string> with_blanks_;
  std::set<std::string> untold_;
};

}  // namespace clc::unwritten
