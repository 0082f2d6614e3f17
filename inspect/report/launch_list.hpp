#pragma once

#include <unordered_set>

#include "inspect/report/packing.hpp"
#include "launch/capture_types.hpp"

namespace clc::inspect {

// A launch, with its place on the timeline.
struct PlacedLaunch {
  const Launch* launch = nullptr;
  uint64_t begin_ns = 0;  // since the capture began; if it is not timed, when it was enqueued
  std::optional<uint64_t> duration_ns;
  std::optional<size_t> track;
};

// Every launch of a process with its time and arguments, in about ten bytes each.
class LaunchList {
 public:
  using Wanted = std::unordered_set<const Launch*>;

  // Where `most_bytes` are too few, later launches lose their arguments and then their entry, unless
  // `wanted`.
  LaunchList(CaptureTypes& types, const Process& process, std::vector<PlacedLaunch> launches,
             size_t most_bytes, const Wanted& wanted);

  bool has(const Launch& launch) const {
    return launch.number < first_left_out_ || wanted_.contains(&launch);
  }
  size_t size() const { return size_; }
  Json json() &&;

 private:
  // Launches that have all in common but their times and values are of one kind. These are its latest values.
  struct Latest {
    std::optional<std::string_view> packed_arguments;
    std::vector<std::string> values;
  };

  // Site, track, whether it is timed, state, error, choice, and whether it has a snapshot.
  using KindKey = std::tuple<const format::Site*, std::optional<size_t>, bool, format::State, int32_t,
                             format::Choice, bool>;

  size_t kind_of_launch(const PlacedLaunch& placed);
  void add(const PlacedLaunch& placed, bool has_room_for_arguments);
  std::string changed_arguments(Latest& kind, const Launch& launch);
  void measure();

  CaptureTypes& types_;
  const Process& process_;
  const Wanted& wanted_;
  std::map<KindKey, size_t> kinds_;
  std::map<std::string, size_t> indices_;  // of the kinds, by their description
  std::vector<Latest> latest_;
  Json kinds_json_ = Json::array();
  // The rows are JSON text, since a million of them as values take seconds to make and to copy.
  std::vector<std::string> blocks_;
  std::string unmeasured_;
  size_t size_ = 0;
  uint64_t next_number_ = 0;
  uint64_t previous_end_ns_ = 0;
  uint64_t first_left_out_ = UINT64_MAX;
  uint64_t left_out_ = 0;
  uint64_t without_arguments_ = 0;
};

}  // namespace clc::inspect
