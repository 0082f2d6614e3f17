#include "inspect/nonfinite/search.hpp"

#include "common/values/values.hpp"
#include "launch/definitions.hpp"

namespace clc::inspect {
namespace {

NumberPlace place_of(const std::string& name, const Type& type, const Sighting& sighting, ByteView element) {
  NumberPlace place{name, sighting.offset / type.size, "", "", sighting.count};
  const Scalar scalar = path_to(type, sighting.offset % type.size, place.path).scalar;
  place.value = format_scalar(scalar, &element[sighting.offset % type.size]);
  return place;
}

NumberPlace place_of(const std::string& name, const Type& type, const Sighting& sighting,
                     const StoredBytes& bytes) {
  return place_of(name, type, sighting, bytes.read(sighting.offset - sighting.offset % type.size, type.size));
}

class ProcessSearch {
 public:
  ProcessSearch(CaptureTypes& types, const Process& process, const Rules& rules, NonfiniteFindings& findings)
      : types_(types), process_(process), rules_(rules), findings_(findings), reader_(process) {}

  void look_at(const Launch& launch) {
    if (nan && infinity) return;
    std::string gap;
    try {
      gap = launch.choice == format::Choice::kChecked && launch.snapshot == nullptr
                ? gap_in_live_check(launch)
                : search_snapshot(launch);
    } catch (const format::Unreadable& damage) {
      gap = damage.what();
      findings_.has_loss = true;
    }
    findings_.has_loss |= gap.starts_with(format::kNonfiniteNotKept);
    if (gap.empty()) {
      ++findings_.seen;
    } else {
      add_unseen(launch, gap);
    }
  }

  std::optional<NonfiniteWriter> nan;
  std::optional<NonfiniteWriter> infinity;

 private:
  std::string gap_in_live_check(const Launch& launch) {
    if (process_.omissions.contains(launch.number)) return process_.why_no_snapshot(launch);
    // A launch's end is on record just before its check is.
    if (launch.timing.state != format::State::kComplete || !process_.damage.empty() ||
        (process_.ending != format::Ending::kExited && &launch == &process_.launches.back()))
      return "the capture does not show that its check ended";
    if (!first_kept_) {
      const auto kept = std::ranges::find_if(process_.launches,
                                             [](const Launch& each) { return each.snapshot != nullptr; });
      first_kept_ = kept != process_.launches.end() ? kept->number : UINT64_MAX;
    }
    if (!infinity && *first_kept_ < launch.number)
      return "it was checked only for NaNs, after an infinity that this search leaves out (capture with "
             "--kernel)";
    const auto retypes_it = [&](const Rule& rule) {
      return !rule.as.empty() && matches_glob(rule.kernel, process_.kernel_of(launch).name);
    };
    return std::ranges::any_of(rules_.rules, retypes_it)
               ? "it was checked by its declared types, and not by those of --rules"
               : "";
  }

  // Returns what it could not see, if anything.
  std::string search_snapshot(const Launch& launch) {
    std::string gap = snapshot_gap(process_, launch);
    if (!gap.empty()) return gap;
    const CapturedLaunch captured(types_, reader_, {&process_, &launch});
    if (captured.ranges.empty()) return captured.why_cannot_run();
    findings_.has_snapshot = true;
    // Where arguments share memory, it was written through one that allows it.
    std::vector<MemoryRange> ranges = captured.ranges;
    std::stable_partition(ranges.begin(), ranges.end(), [&](const MemoryRange& range) {
      return captured.access_to(range) != Access::kReadOnly;
    });
    for (const MemoryRange& range : ranges) {
      const Standard standard = rules_.standard_for(captured.kernel.name, captured.arguments, range);
      const Type& type = *standard.type;
      const bool is_opaque = standard.type == range.type && may_hide_floats(range);
      if (standard.ignored || (!holds_floats(type) && !is_opaque)) continue;
      Nonfinite written;
      pieces_of(range.before.hashed(), range.after->hashed(), type.size)(
          false, [&](uint64_t start, ByteView before, ByteView after) {
            written.add_written(type, before, after, start);
            if (gap.empty() && is_opaque && text_of(before) != text_of(after))
              gap = changed_untyped_memory(range, true);
          });
      if (!nan && written.nans.count > 0)
        nan = writer(captured, place_of(range.name, type, written.nans, *range.after));
      if (!infinity && written.infinities.count > 0)
        infinity = writer(captured, place_of(range.name, type, written.infinities, *range.after));
    }
    return gap;
  }

  NonfiniteWriter writer(const CapturedLaunch& captured, NumberPlace written) const {
    NonfiniteWriter found{{&process_, &captured.launch}, std::move(written), {}, {}, {}, unseen_};
    const auto add_input = [&](const std::string& name, const Type& type, const Nonfinite& given,
                               const auto& bytes, bool is_leftover) {
      const auto add = [&](const Sighting& sighting, std::vector<NumberPlace>& places) {
        if (sighting.count > 0)
          places.emplace_back(place_of(name, type, sighting, bytes)).is_leftover = is_leftover;
      };
      add(given.nans, found.nans_given);
      add(given.infinities, found.infinities_given);
    };
    for (const TypedArgument& argument : captured.arguments) {
      Nonfinite given;
      given.add(*argument.type, bytes_of(argument.bytes));
      add_input(argument.name, *argument.type, given, bytes_of(argument.bytes), false);
    }
    const std::vector<RegionSpan> unwritten = Definitions(process_).unwritten(captured);
    for (const MemoryRange& range : captured.ranges) {
      if (captured.access_to(range) == Access::kWriteOnly) continue;
      const Standard standard = rules_.standard_for(captured.kernel.name, captured.arguments, range);
      const Type& type = *standard.type;
      if (standard.ignored || (standard.type == range.type && may_hide_floats(range)))
        found.unread.push_back(range.name);
      if (standard.ignored || !holds_floats(type)) continue;
      Nonfinite given;
      for (uint64_t at = 0; at < range.size(); at += piece_size(type.size))
        given.add(type, range.before.read(at, piece_size(type.size)), at);
      const auto holds_all = [&](const RegionSpan& span) {
        return span.region == range.region && span.offset == range.before.offset && span.size == range.size();
      };
      add_input(range.name, type, given, range.before, std::ranges::any_of(unwritten, holds_all));
    }
    return found;
  }

  void add_unseen(const Launch& launch, const std::string& reason) {
    ++unseen_;
    const auto [place, is_new] = places_.try_emplace(reason, findings_.unseen.size());
    if (is_new) findings_.unseen.push_back({&process_, reason});
    UnseenLaunches& unseen = findings_.unseen[place->second];
    ++unseen.count;
    if (unseen.runs.empty() || unseen.runs.back().second + 1 != launch.number)
      unseen.runs.emplace_back(launch.number, launch.number);
    unseen.runs.back().second = launch.number;
  }

  CaptureTypes& types_;
  const Process& process_;
  const Rules& rules_;
  NonfiniteFindings& findings_;
  const format::ContentReader reader_;
  std::map<std::string, size_t> places_;  // in the findings' unseen launches, by reason
  uint64_t unseen_ = 0;
  std::optional<uint64_t> first_kept_;
};

void keep_earlier(std::optional<NonfiniteWriter>& first, std::optional<NonfiniteWriter> other) {
  if (other && (!first || other->time_ns() < first->time_ns())) first = std::move(other);
}

}  // namespace

NonfiniteFindings find_nonfinite(const Capture& capture, const Filter& filter, const Rules& rules) {
  NonfiniteFindings findings;
  CaptureTypes types(capture);
  for (const Process* process : selected_processes(capture, filter)) {
    ProcessSearch search(types, *process, rules, findings);
    for_each_selected(*process, filter, [&](const Launch& launch) { search.look_at(launch); });
    keep_earlier(findings.nan, std::move(search.nan));
    keep_earlier(findings.infinity, std::move(search.infinity));
  }
  return findings;
}

}  // namespace clc::inspect
