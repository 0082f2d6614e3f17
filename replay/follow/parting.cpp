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

// A line that computes something else outranks one that only amplifies rounding.
int rank_of(const std::optional<Parting>& parting) {
  return !parting ? 0 : !parting->is_certain ? 1 : parting->upstream ? 2 : 3;
}

class PartingSearch {
 public:
  PartingSearch(Replayer& replayer, LaunchRef launch, const std::array<Side, 2>& sides)
      : replayer_(replayer), launch_(launch), sides_(sides) {}

  // From the work-items that store to a spot, which each side has in its own terms.
  std::optional<Parting> from(std::array<Spot, 2> spots) {
    std::optional<Parting> best;
    std::set<WorkSize> tried;
    for (const size_t side : {0, 1}) {
      if (spots[side].argument.empty() && spots[side].memory == kNoIndex) continue;
      for (const WorkSize& writer : take(side, {.watched = spots[side]}).writers) {
        if (is_spent() || !tried.insert(writer).second) continue;
        const std::optional<Parting> found = in_work_item(writer, spots);
        if (rank_of(found) > rank_of(best)) best = found;
        if (rank_of(best) > 1) return best;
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

  std::optional<Parting> in_work_item(const WorkSize& id, const std::array<Spot, 2>& spots) {
    ++work_items_;
    std::optional<Parting> best;
    std::vector<std::pair<std::array<Spot, 2>, std::string>> leads;
    {
      Trail own = take(0, {id, spots[0]});
      const History second(take(1, {id, spots[1], own.kept_rounds}));
      // Both must leave out the same rounds.
      const History first(second.trail.kept_rounds < own.kept_rounds
                              ? take(0, {id, spots[0], second.trail.kept_rounds})
                              : std::move(own));
      if (!first.trail.watched || !second.trail.watched) return std::nullopt;
      Divergence divergence(first, second);
      std::set<Index> notes;
      for (const Divergence::Root& root : divergence.roots_of(
               {first.stores_to(*first.trail.watched), second.stores_to(*second.trail.watched)})) {
        const auto [event, other] = root.events;
        if (root.is_foreign && leads.size() < kMostLoadsTried) {
          leads.emplace_back(std::array{first.spot_of(event), second.spot_of(other)},
                             fmt::format("work-item {} reads it from {} at line {}", work_item_text(id),
                                         subject_text(first, event), first.note_of(event).place.line));
        }
        if (!notes.insert(event != kNoIndex ? first.events[event].note : kNoIndex).second) continue;
        const Parting found = parting_at(divergence, root, sides_);
        if (rank_of(found) > rank_of(best)) best = found;
      }
    }
    for (const auto& [earlier, how] : leads) {
      if (rank_of(best) == 3 || is_spent()) break;
      std::optional<Parting> found = from(earlier);
      if (!found || rank_of(found) < rank_of(best)) continue;
      found->remarks.push_back(how);
      best = found;
      if (found->is_certain) break;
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
  return PartingSearch(replayer, launch, sides).from({wrong, wrong});
}

}  // namespace clc::replay
