#pragma once

#include "launch/relocation.hpp"
#include "replay/plan/replayer.hpp"

namespace clc::replay {

// A launch, and one of the baseline that takes the same arguments. Regions are counted as the baseline's has
// them.
class LaunchMatch {
 public:
  // None if their values differ beyond rounding, or their memory has another shape. Throws
  // format::Unreadable.
  static std::optional<LaunchMatch> of(Replayer& replayer, LaunchRef launch, Replayer& of_baseline,
                                       LaunchRef before);

  bool has_equal_inputs() const { return near.empty() && far.empty(); }
  // The launch's inputs in these regions, as the baseline's takes them.
  void write_inputs(const std::vector<size_t>& regions, const fs::path& folder) const;
  // Likewise, a result that Keep took of it.
  void write_result(const fs::path& kept, const fs::path& folder) const;
  std::vector<std::byte> own_input(size_t region) const;
  std::vector<std::byte> input_of_baseline(size_t region) const;
  size_t regions() const { return own_region_.size(); }

  LaunchRef launch;
  LaunchRef before;
  // The regions whose inputs differ: by what may be rounding, and by more.
  std::vector<size_t> near;
  std::vector<size_t> far;
  bool has_equal_outputs = false;

 private:
  bool pair_regions(const CapturedLaunch& own, const CapturedLaunch& other);
  bool has_like_values(const Rules& rules, const CapturedLaunch& own, const CapturedLaunch& other) const;
  void compare_memory(const Rules& rules, const CapturedLaunch& own, const CapturedLaunch& other);

  std::vector<size_t> own_region_;
  Relocation to_baseline_;
};

}  // namespace clc::replay
