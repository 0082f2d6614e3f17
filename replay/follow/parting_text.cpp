#include "replay/follow/parting_text.hpp"

#include <set>

#include "common/base/text.hpp"
#include "replay/trail/event_text.hpp"

namespace clc::replay {
namespace {

using probe::Note;
using probe::NoteKind;

std::string subject_of(const History& history, Index event) {
  const Note& note = history.note_of(event);
  if (note.kind == NoteKind::kBranch) return "the condition";
  if (note.kind == NoteKind::kReturn) return "the result of " + note.function;
  return note.kind == NoteKind::kOperand ? "an operand" : subject_text(history, event);
}

// "sum is 1.5, and 2 in the original"
std::string contrast_text(const Divergence& both, Index own, Index other, const std::string& there) {
  const History& first = *both.sides[0];
  const History& second = *both.sides[1];
  if (other == kNoIndex) return fmt::format("{} is stored, and not {}", subject_of(first, own), there);
  if (own == kNoIndex) return fmt::format("{} is stored only {}", subject_of(second, other), there);
  const std::string subject = subject_of(first, own);
  const std::string others = subject_of(second, other);
  const NoteKind kind = first.note_of(own).kind;
  const char* const verb = kind == NoteKind::kStore ? "gets" : "is";
  if (first.note_of(own).lanes.empty())
    return fmt::format("it stores to {}, and to {} {}", subject, others, there);
  return fmt::format("{} {} {}, and {}{} {}", subject, verb, value_text(first, own),
                     others != subject ? fmt::format("{} {} ", others, verb) : "", value_text(second, other),
                     there);
}

// Of an edited statement that spans several lines: the one that the other side lacks; or if several are
// written otherwise, that of the first operation that differs.
const Note& changed_part(const Divergence& both, size_t side, const Note& note) {
  const std::vector<Note>& notes = both.sides[side]->trail.notes;
  const std::vector<Note>& others = both.sides[1 - side]->trail.notes;
  std::set<std::string_view> known;
  for (const Note& each : others) known.insert(each.place.source);
  std::map<uint32_t, const Note*> new_lines;
  std::vector<const Note*> ours;
  std::optional<uint32_t> counterpart;
  for (Index index = 0; index < notes.size(); ++index) {
    if (notes[index].statement != note.statement) continue;
    ours.push_back(&notes[index]);
    if (!known.contains(notes[index].place.source)) new_lines.emplace(notes[index].place.line, &notes[index]);
    if (const Index partner = both.alignment.notes[side][index]; partner != kNoIndex)
      counterpart = others[partner].statement;
  }
  if (new_lines.size() == 1) return *new_lines.begin()->second;
  const auto form = [](const Note* each) { return std::tie(each->kind, each->name, each->pattern); };
  std::vector<const Note*> theirs;
  for (const Note& each : others) {
    if (each.statement == counterpart) theirs.push_back(&each);
  }
  const auto [here, there] = std::ranges::mismatch(ours, theirs, {}, form, form);
  if (here == ours.end() || there == theirs.end()) return note;
  // What was taken out stood on the same line of the other side.
  const uint32_t line = ours.front()->place.line + (*there)->place.line - theirs.front()->place.line;
  const auto beside = std::ranges::find(ours, line, [](const Note* each) { return each->place.line; });
  return ours.size() < theirs.size() && beside != ours.end() ? **beside : **here;
}

class PartingWriter {
 public:
  PartingWriter(const Divergence& both, const Divergence::Root& root, const std::array<Side, 2>& sides)
      : both_(both), root_(root), sides_(sides) {}

  Parting write() && {
    const auto [own, other] = root_.events;
    parting_ = {.place = place_of(history_.trail, note_),
                .is_certain = true,
                .variable = note_.kind < NoteKind::kBranch ? subject_text(history_, root_.events[side_]) : "",
                .value = own != kNoIndex ? value_text(*both_.sides[0], own) : "",
                .expected = other != kNoIndex ? value_text(*both_.sides[1], other) : "",
                .message = contrast_text(both_, own, other, sides_[1].name)};
    if (const Note* const call = passing_call()) parting_.place = place_of(history_.trail, *call);
    add_round();
    if (root_.upstream != kNoIndex) add_upstream();
    root_.edits[0].empty() && root_.edits[1].empty() ? look_for_doubts() : blame_edit();
    return std::move(parting_);
  }

 private:
  void doubt(std::string why) {
    parting_.is_certain = false;
    parting_.remarks.push_back(std::move(why));
  }

  void add_round() {
    Index scope = history_.events[root_.events[side_]].scope;
    while (scope != 0 && history_.scopes[scope].round == 0) scope = history_.scopes[scope].parent;
    if (scope == 0) return;
    const Scope& loop = history_.scopes[scope];
    parting_.message += fmt::format(", in iteration {} of the loop at line {}", format_count(loop.round),
                                    history_.trail.notes[loop.note].place.line);
  }

  void add_upstream() {
    const Index partner = both_.alignment.events[0][root_.upstream];
    const History& first = *both_.sides[0];
    parting_.upstream = place_of(first.trail, first.note_of(root_.upstream));
    parting_.upstream_message =
        fmt::format("{} ({:.0f} ULP)", contrast_text(both_, root_.upstream, partner, sides_[1].name),
                    ulps_between(first, root_.upstream, *both_.sides[1], partner));
  }

  // Values that have no counterpart cannot be compared, so the difference may show a few lines after its
  // cause.
  void blame_edit() {
    const size_t side = root_.edits[0].empty() ? 1 : 0;
    const Trail& trail = both_.sides[side]->trail;
    const auto place_for = [&](Index note) {
      return place_of(trail, changed_part(both_, side, trail.notes[note]));
    };
    const std::vector<Index>& edits = root_.edits[side];
    const bool is_own = side == side_ && trail.notes[edits[0]].statement == note_.statement;
    if (edits.size() > 1) {
      return doubt(
          fmt::format("it is computed through edited lines whose values have no counterpart, such as line {}",
                      place_for(edits.back()).line));
    }
    if (!is_own) parting_.message = fmt::format("at line {}, {}", note_.place.line, parting_.message);
    if (side == 1)
      parting_.message = fmt::format("this line runs only {}; {}", sides_[1].name, parting_.message);
    parting_.place = place_for(edits[0]);
  }

  // An argument is written in its call. Null unless the root is a parameter of a called function.
  const Note* passing_call() const {
    const Index scope = history_.events[root_.events[side_]].scope;
    return note_.parameter && scope != 0 ? &history_.trail.notes[history_.scopes[scope].note] : nullptr;
  }

  bool may_follow_group() const {
    const Note* const call = passing_call();
    return note_.manner.follows_group || (call != nullptr && call->manner.follows_group);
  }

  void look_for_doubts() {
    const Trail& first = both_.sides[0]->trail;
    const Trail& second = both_.sides[1]->trail;
    if (root_.is_foreign) doubt("what is read there was not traced to a store");
    if (note_.manner.involves_others) doubt("that value also depends on other work-items");
    if (first.local != second.local && may_follow_group())
      doubt(fmt::format("the work-group size is {}, and {} {}", format_work_size(first.local),
                        format_work_size(second.local), sides_[1].name));
    if (root_.events[side_] >= history_.first_gap)
      doubt("a loop before it is too long for all its iterations to be compared");
    if (first.changes_result || second.changes_result)
      doubt("recording the values changes the result, so the compiled code does not do what these lines say");

    const bool builds_alike =
        sides_[0].device == sides_[1].device && sides_[0].variant.options == sides_[1].variant.options;
    if (builds_alike && parting_.is_certain && !parting_.upstream &&
        !(note_.parameter && note_.function.empty()) && note_.kind != NoteKind::kLoad)
      doubt("that line is the same on both sides, and so is all that was seen to go into it");
    if (parting_.is_certain && !parting_.upstream && note_.kind == NoteKind::kOperation &&
        !note_.manner.reads_image)
      parting_.remarks.emplace_back(
          "its operands are the same on both sides, which points to the compiler or its built-in functions");
  }

  const Divergence& both_;
  const Divergence::Root& root_;
  const std::array<Side, 2>& sides_;
  const size_t side_ = root_.events[0] != kNoIndex ? 0 : 1;
  const History& history_ = *both_.sides[side_];
  const Note& note_ = history_.note_of(root_.events[side_]);
  Parting parting_;
};

}  // namespace

Parting parting_at(const Divergence& divergence, const Divergence::Root& root,
                   const std::array<Side, 2>& sides) {
  return PartingWriter(divergence, root, sides).write();
}

}  // namespace clc::replay
