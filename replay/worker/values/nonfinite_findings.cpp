#include "replay/worker/values/nonfinite_findings.hpp"

#include <cmath>
#include <deque>

#include "common/values/nonfinite.hpp"
#include "common/values/scalar_walk.hpp"
#include "common/values/values.hpp"
#include "probe/runtime/trail.h"
#include "replay/trail/event_text.hpp"
#include "replay/trail/nonfinite_origin.hpp"

namespace clc::replay {
namespace {

// Each takes a run or two of the launch.
constexpr size_t kMostFollowed = 32;

// NaNs and infinities in a launch's result.
struct Outputs {
  std::vector<Spot> firsts;  // of each kind in each range
  std::vector<Spot> others;  // a few, spread evenly
};

class NonfiniteTracer {
 public:
  NonfiniteTracer(Execution& execution, const Reach& reach, const SavedMemory& start)
      : execution_(execution), reach_(reach), start_(start) {}

  void trace(const Outputs& outputs) {
    work_off(outputs.firsts);
    // Those may have been in the inputs.
    const std::vector<WorkSize> makers = take({.seeks_nonfinite = true}).makers;
    for (const WorkSize& maker : std::span(makers).first(std::min(makers.size(), kMostFollowed))) {
      const History history(take({maker}));
      for (const Index store : last_outputs_of(history))
        add_origins(history, std::array{store}, output_at(history, store));
    }
    // Another work-item may store what one of those has made.
    if (findings.size() < makers.size()) work_off(outputs.others);
  }

  std::vector<Finding> findings;

 private:
  struct Lead {
    Spot spot;
    std::string output;  // that it reaches, as an element
    std::string argument;
  };

  Trail take(const TakeNotes& job) {
    return trail_of(
        execution_, reach_, [this] { start_.restore(); }, job);
  }

  static Lead output_at(const History& history, Index store) {
    const Index memory = history.events[store].accessed.memory;
    return {{},
            subject_text(history, store),
            (memory != kNoIndex ? history.trail.notes[memory] : history.note_of(store)).name};
  }

  static std::vector<Index> last_outputs_of(const History& history) {
    std::map<uint64_t, Index> last;
    for (Index event = 0; event < history.events.size(); ++event) {
      const Index memory = history.events[event].accessed.memory;
      if (history.note_of(event).kind == probe::NoteKind::kStore && memory != kNoIndex &&
          history.trail.notes[memory].pointee_space == CLC_GLOBAL)
        last[history.events[event].address] = event;
    }
    std::map<Index, Index> by_note;
    for (const auto& [address, store] : last) {
      if (holds_nonfinite(history, store)) by_note.try_emplace(history.events[store].note, store);
    }
    std::vector<Index> stores;
    stores.reserve(by_note.size());
    for (const auto& [note, store] : by_note) stores.push_back(store);
    return stores;
  }

  void work_off(const std::vector<Spot>& outputs) {
    for (const Spot& output : outputs) open_.push_back({output, "", output.argument});
    for (size_t followed = 0; !open_.empty() && followed < kMostFollowed; ++followed) {
      const Lead lead = open_.front();
      open_.pop_front();
      const Trail watch = take({.watched = lead.spot});
      if (watch.writers.empty()) continue;
      const History history(take({watch.writers.front()}));
      const std::vector<Index> stores = history.stores_to(watch.watched.value());
      if (stores.empty()) continue;
      const Lead reached = lead.output.empty() ? output_at(history, stores.back()) : lead;
      const probe::Note& note = history.note_of(stores.back());
      const bool narrows = note.shape.space == CLC_IMAGE || note.shape.extent < note.size;
      if (narrows && stores.size() == 1 && !holds_nonfinite(history, stores.back()))
        add(history, stores.back(),
            fmt::format("{} is too large for a half, and becomes infinity",
                        value_text(history, stores.back())),
            reached);
      add_origins(history, stores, reached);
    }
  }

  void add_origins(const History& history, std::span<const Index> stores, const Lead& reached) {
    const NonfiniteOrigins origins = nonfinite_origins(history, stores);
    for (const Index operation : origins.operations) {
      const std::string value = value_text(history, operation);
      add(history, operation,
          fmt::format("{} makes {}", subject_text(history, operation),
                      value == "nan"           ? "NaN"
                      : value.ends_with("inf") ? value + "inity"
                                               : value),
          reached);
    }
    for (const Index load : origins.foreign_loads) {
      // Before the first barrier, it can only be an input.
      if (origins.operations.empty() && history.events[load].barriers > 0)
        open_.push_front({history.spot_of(load), reached.output, reached.argument});
    }
  }

  void add(const History& history, Index event, const std::string& message, const Lead& reached) {
    const SourceLine place = place_of(history.trail, history.note_of(event));
    if (std::ranges::any_of(findings, [&](const Finding& each) {
          return each.place.line == place.line && each.place.file == place.file;
        }))
      return;
    findings.push_back({.kind = FindingKind::kNan,
                        .message = fmt::format("{}, which reaches {}", message, reached.output),
                        .advice = "keep the operands in range",
                        .variable = reached.argument,
                        .place = place,
                        .kernel = history.trail.kernel,
                        .process = reach_.launch.captured.process.number,
                        .launch = history.trail.launch,
                        .is_advice = true});
  }

  Execution& execution_;
  const Reach& reach_;
  const SavedMemory& start_;
  std::deque<Lead> open_;
};

void add_outputs(const std::string& name, const Type& type, ByteView before, ByteView after, Outputs& into) {
  constexpr uint64_t kSpread = 12;
  // If it can be, ones that were not there before.
  Nonfinite found;
  found.add_written(type, before, after);
  const bool are_new = found.count() > 0;
  if (!are_new) found.add(type, after);
  if (found.count() == 0) return;
  for (const Sighting& each : {found.nans, found.infinities}) {
    if (each.count > 0) into.firsts.push_back({.argument = name, .offset = each.offset});
  }
  uint64_t left = found.count();
  const auto visit = [&](Scalar scalar, uint64_t at) {
    if (is_floating(scalar) && !std::isfinite(scalar_as_double(scalar, &after[at])) &&
        --left % (found.count() / kSpread + 1) == 0)
      into.others.push_back({.argument = name, .offset = at});
  };
  are_new ? for_each_unequal_scalar(type, before, after, visit)
          : for_each_scalar(type, 0, after.size(), visit);
}

Outputs nonfinite_outputs(const Execution& execution, const CapturedLaunch& launch, const SavedMemory& start,
                          const SavedMemory& result) {
  Outputs outputs;
  for (const MemoryRange& range : launch.ranges) {
    const ByteView after = result.bytes_of(range);
    const Standard standard =
        execution.experiment.rules.standard_for(launch.kernel.name, launch.arguments, range);
    if (range.argument && !after.empty() && launch.may_write(range) && holds_floats(*standard.type))
      add_outputs(range.name, *standard.type, start.bytes_of(range), after, outputs);
  }
  return outputs;
}

}  // namespace

std::vector<Finding> nonfinite_findings(Execution& execution, const Reach& reach, const SavedMemory& start,
                                        const SavedMemory& result) {
  const Outputs outputs = nonfinite_outputs(execution, reach.launch.captured, start, result);
  if (outputs.firsts.empty()) return {};
  const SavedMemory left(execution.session.memory, reach, true);
  NonfiniteTracer tracer(execution, reach, start);
  try {
    tracer.trace(outputs);
  } catch (const Refusal& refusal) {
    if (execution.session.device.fault() != CL_SUCCESS) throw;
    execution.session.programs.note(fmt::format("the NaNs and infinities of {} were not traced: {}",
                                                reach.launch.captured.kernel.name,
                                                refusal.evidence.reason()));
  }
  left.restore();
  return std::move(tracer.findings);
}

}  // namespace clc::replay
