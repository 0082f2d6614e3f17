#pragma once

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "format/schema/packed.hpp"

namespace clc::format {

// Collects the offsets of an excerpt while a journal is read or written.
class ExcerptBuilder {
 public:
  void add(uint64_t offset) { offsets_.push_back(offset); }

  void see_launch(const LaunchRecord& record, uint64_t offset) {
    const bool is_first = record.site != last_site_ && sites_.insert(record.site).second;
    last_site_ = record.site;
    if (is_first || may_have_snapshot(record.choice)) {
      add(offset);
      const uint64_t earlier = record.serial - record.arguments_back;
      const Written& written = with_arguments_[earlier % with_arguments_.size()];
      if (record.arguments_back != 0) written.serial == earlier ? add(written.offset) : give_up();
    }
    if (record.arguments_back == 0)
      with_arguments_[record.serial % with_arguments_.size()] = {record.serial, offset};
  }

  void give_up() { is_complete_ = false; }
  size_t size() const { return offsets_.size(); }

  std::optional<std::vector<uint64_t>> offsets() && {
    if (!is_complete_) return std::nullopt;
    std::ranges::sort(offsets_);
    offsets_.erase(std::unique(offsets_.begin(), offsets_.end()), offsets_.end());
    return std::move(offsets_);
  }

 private:
  struct Written {
    uint64_t serial = UINT64_MAX;
    uint64_t offset = 0;
  };

  std::vector<uint64_t> offsets_;
  std::unordered_set<uint32_t> sites_;
  uint32_t last_site_ = 0;
  // The latest launches that hold their own arguments: more than the layer ever points back over.
  std::vector<Written> with_arguments_ = std::vector<Written>(8192);
  bool is_complete_ = true;
};

}  // namespace clc::format
