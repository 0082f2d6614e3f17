#include "replay/trail/steps.hpp"

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "probe/runtime/trail.h"
#include "replay/trail/event_text.hpp"

namespace clc::replay {
namespace {

using results::Step;

constexpr size_t kMostSteps = 10'000;

std::optional<Step::Kind> kind_shown(const probe::Note& note) {
  using enum probe::NoteKind;
  if (note.manner.reads_image) return Step::Kind::kLoad;
  // A kernel's pointer only says that it points to its own argument.
  if (note.kind > kRound ||
      (note.parameter && note.function.empty() && note.variable && note.lanes[0].scalar == Scalar::kPointer))
    return std::nullopt;
  return static_cast<Step::Kind>(note.kind);
}
static_assert(static_cast<int>(probe::NoteKind::kRound) == static_cast<int>(Step::Kind::kRound));

// Each event that is shown, with the scope that it begins if it is a round.
std::vector<std::pair<Index, Index>> events_shown(const History& history, uint64_t most_rounds) {
  std::vector<bool> is_hidden(history.scopes.size());
  std::vector<std::pair<Index, Index>> shown;
  Index begun = 0;
  for (Index event = 0; event < history.events.size(); ++event) {
    const probe::Note& note = history.note_of(event);
    Index scope = history.events[event].scope;
    if (note.kind == probe::NoteKind::kRound || note.kind == probe::NoteKind::kCall) {
      const Scope& own = history.scopes[++begun];
      is_hidden[begun] =
          is_hidden[scope] || results::is_folded(own.round, history.scopes[own.first].rounds, most_rounds);
      scope = begun;
    }
    if (!is_hidden[scope] && kind_shown(note)) shown.emplace_back(event, scope);
  }
  return shown;
}

Step step_of(const History& history, Index event, const Scope& scope) {
  const probe::Note& note = history.note_of(event);
  const Event& own = history.events[event];
  Step step{.kind = kind_shown(note).value(),
            .launch = history.trail.launch,
            .place = place_of(history.trail, note),
            .function = note.function,
            .variable = subject_text(history, event),
            .text = value_text(history, event),
            .depth = history.scopes[own.scope].depth};
  if (own.accessed.memory != kNoIndex) {
    const probe::Note& memory = history.trail.notes[own.accessed.memory];
    step.array = memory.name;
    // It is memory only because its address is taken.
    if (step.kind == Step::Kind::kStore && memory.pointee_space == CLC_PRIVATE &&
        step.variable == memory.name)
      step.kind = Step::Kind::kAssign;
  } else if (note.shape.space == CLC_IMAGE) {
    step.array = note.name;
  }
  if (step.kind == Step::Kind::kRound)
    std::tie(step.round, step.rounds) = std::pair(scope.round, history.scopes[scope.first].rounds);
  if (!note.lanes.empty() && note.lanes[0].path.empty() && note.lanes[0].scalar != Scalar::kPointer &&
      step.kind != Step::Kind::kBranch)
    step.type = vector_type(note.lanes[0].scalar, note.lanes.size())->name;
  return step;
}

}  // namespace

void add_steps(const History& history, results::Followed& into) {
  std::vector<std::pair<Index, Index>> shown;
  for (const uint64_t most_rounds : {128, 8, 2}) {
    shown = events_shown(history, most_rounds);
    if (shown.size() <= kMostSteps) break;
  }
  if (history.trail.is_cut || shown.size() > kMostSteps) {
    shown.resize(std::min(shown.size(), kMostSteps));
    into.remarks.push_back(fmt::format("in launch {} it goes on, past the {} that there is room for",
                                       history.trail.launch, count_of(shown.size(), "value")));
  }
  for (const auto& [event, scope] : shown)
    into.steps.push_back(step_of(history, event, history.scopes[scope]));
}

}  // namespace clc::replay
