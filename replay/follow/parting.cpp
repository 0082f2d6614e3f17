#include "replay/follow/parting.hpp"

#include "replay/follow/parting_text.hpp"
#include "replay/trail/event_text.hpp"
#include "results/finding_text.hpp"

namespace clc::replay {
namespace {

// Each work-item takes a few runs of the launch.
constexpr size_t kMostWorkItems = 48;
constexpr size_t kMostLoadsTried = 4;
constexpr double kSecondsForParting = 60;

// A line that computes something else outranks one that only has or amplifies rounding.
enum class Rank : uint8_t { kNone, kUncertain, kRounding, kFault };

struct Candidate {
  Rank rank = Rank::kNone;
  std::optional<Parting> parting;
};

// A load of what another work-item stored.
struct Lead {
  std::array<Spot, 2> spots;
  std::string how;
  double ulps = 0;
};

Lead lead_at(const History& first, Index load, const History& second, Index other) {
  const double ulps = ulps_between(first, load, second, other);
  return {{first.spot_of(load), second.spot_of(other)},
          fmt::format("work-item {} reads it from {} at line {}", work_item_text(first.trail.work_item),
                      subject_text(first, load), first.note_of(load).place.line),
          ulps > 0 ? ulps : std::numeric_limits<double>::max()};
}

class PartingSearch {
 public:
  PartingSearch(Replayer& replayer, LaunchRef launch, const std::array<Side, 2>& sides)
      : replayer_(replayer), launch_(launch), sides_(sides) {}

  // From the work-items that store to a spot, which each side has in its own terms.
  Candidate from(const std::array<Spot, 2>& spots) {
    Candidate best;
    std::set<WorkSize> tried;
    for (const size_t side : {0, 1}) {
      if (spots[side].argument.empty() && spots[side].memory == kNoIndex) continue;
      for (const WorkSize& writer : take(side, {.watched = spots[side]}).writers) {
        if (is_spent() || !tried.insert(writer).second) continue;
        const Candidate found = in_work_item(writer, spots);
        if (found.rank > best.rank) best = found;
        if (best.rank > Rank::kUncertain) return best;
      }
    }
    return best;
  }

 private:
  bool is_spent() const { return work_items_ >= kMostWorkItems || seconds_now() > deadline_; }

  Trail take(size_t side, TakeNotes job) {
    job.checks_result = !changes_result_[side];
    std::vector<Trail> trails = trails_of(replayer_, launch_, sides_[side], job);
    // With other sizes, one side may lack the work-item.
    if (trails.empty()) return {};
    Trail& trail = trails.front();
    if (!trail.obstacle.empty()) throw Error(trail.obstacle);
    if (job.checks_result) changes_result_[side] = trail.changes_result;
    trail.changes_result = changes_result_[side].value_or(false);
    return std::move(trail);
  }

  Candidate in_work_item(const WorkSize& id, const std::array<Spot, 2>& spots) {
    ++work_items_;
    Candidate best;
    std::vector<Lead> leads;
    {
      Trail own = take(0, {id, spots[0]});
      const History second(take(1, {id, spots[1], own.kept_rounds}));
      // Both must leave out the same rounds.
      const History first(second.trail.kept_rounds < own.kept_rounds
                              ? take(0, {id, spots[0], second.trail.kept_rounds})
                              : std::move(own));
      if (!first.trail.watched || !second.trail.watched) return {};
      Divergence divergence(first, second);
      std::set<Index> notes;
      for (const Divergence::Root& root : divergence.roots_of(
               {first.stores_to(*first.trail.watched), second.stores_to(*second.trail.watched)})) {
        const auto [event, other] = root.events;
        if (root.is_foreign) leads.push_back(lead_at(first, event, second, other));
        if (!notes.insert(event != kNoIndex ? first.events[event].note : kNoIndex).second) continue;
        const Parting found = parting_at(divergence, root, sides_);
        const Rank rank = !found.is_certain                  ? Rank::kUncertain
                          : found.upstream || root.is_slight ? Rank::kRounding
                                                             : Rank::kFault;
        if (rank > best.rank) best = {rank, found};
      }
    }
    std::ranges::stable_sort(leads, std::greater(), &Lead::ulps);
    for (const Lead& lead : std::span(leads).first(std::min(leads.size(), kMostLoadsTried))) {
      if (best.rank == Rank::kFault || is_spent()) break;
      Candidate found = from(lead.spots);
      // An uncertain one here is only this load.
      if (!found.parting || (found.rank <= best.rank && best.rank != Rank::kUncertain)) continue;
      found.parting->remarks.push_back(lead.how);
      best = found;
    }
    return best;
  }

  Replayer& replayer_;
  const LaunchRef launch_;
  const std::array<Side, 2>& sides_;
  const double deadline_ = seconds_now() + kSecondsForParting;
  std::array<std::optional<bool>, 2> changes_result_;
  size_t work_items_ = 0;
};

}  // namespace

std::optional<Parting> find_parting(Replayer& replayer, LaunchRef launch, const std::array<Side, 2>& sides,
                                    const Spot& wrong) {
  return PartingSearch(replayer, launch, sides).from({wrong, wrong}).parting;
}

}  // namespace clc::replay
