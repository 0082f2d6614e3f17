#pragma once

#include "common/base/scratch_folder.hpp"
#include "launch/allowances.hpp"

namespace clc::reproducer {

// Has replay measure it, in a helper process.
class MeasuredRounding {
 public:
  explicit MeasuredRounding(const AllowanceOrder& order);

  // The standard that replay would hold a range to.
  Standard applied_to(const Standard& standard) const {
    return facts.obstacle.empty() ? standard.with_noise(facts.has_data_in_padding) : standard;
  }
  // Empty if no number moves.
  std::string table_of(format::Id allocation, uint64_t offset, const MemoryRange& range,
                       bool is_foreign) const;

  AllowanceFacts facts;

 private:
  ScratchFolder folder_;
  bool is_chain_;
};

}  // namespace clc::reproducer
