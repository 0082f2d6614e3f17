#pragma once

#include "format/schema/excerpt_builder.hpp"
#include "format/schema/records.hpp"

namespace clc::format {

// Follows a journal as it is written. It gives up where it would not stay small, or could not be right.
class IndexBuilder {
 public:
  void see_table(schema::Body type, uint64_t offset) {
    using enum schema::Body;
    if (is_one_of(type, {ChainBegin, Cut}) || (excerpt_ && excerpt_->size() > kMostRecords)) give_up();
    if (excerpt_ && !is_one_of(type, {Move, Wait})) excerpt_->add(offset);
  }

  void see_launch(const LaunchRecord& launch, uint64_t offset) {
    if (!excerpt_) return;
    ++launches_.at(static_cast<size_t>(launch.choice));
    excerpt_->see_launch(launch, offset);
    if (excerpt_->size() > kMostRecords) give_up();
  }

  void give_up() { excerpt_.reset(); }

  // Only once.
  std::optional<Index> finish() {
    auto offsets = excerpt_ ? std::move(*excerpt_).offsets() : std::nullopt;
    give_up();
    if (!offsets) return std::nullopt;
    while (!launches_.empty() && launches_.back() == 0) launches_.pop_back();
    return Index{{}, std::move(*offsets), std::move(launches_)};
  }

 private:
  static constexpr size_t kMostRecords = 1 << 16;

  std::optional<ExcerptBuilder> excerpt_{std::in_place};
  std::vector<uint64_t> launches_ = std::vector<uint64_t>(UINT8_MAX + 1);  // by choice
};

}  // namespace clc::format
