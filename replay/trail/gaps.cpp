#include "replay/trail/gaps.hpp"

#include <cmath>

#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "probe/runtime/trail.h"

namespace clc::replay {
namespace {

using probe::Note;
using probe::NoteKind;

// No precise built-in function may be further off, so two of them are within twice that.
constexpr double kPreciseUlps = 32;
// Likewise, for those with ten bits.
constexpr double kApproximateError = 0x1p-9;
// How far one operation may widen the differences of its operands.
constexpr double kAbsoluteGrowth = 4;
constexpr double kRelativeGrowth = 32;

double last_place_of(Scalar scalar) {
  return scalar == Scalar::kF16 ? 0x1p-10 : scalar == Scalar::kF32 ? 0x1p-23 : 0x1p-52;
}

// What a value passes on to those that are computed from it.
struct Slack {
  void add(const Slack& other) {
    absolute += other.absolute;
    relative = std::max(relative, other.relative);
    size = std::max(size, other.size);
    is_beyond |= other.is_beyond;
  }

  double absolute = 0;
  double relative = 0;
  double size = 0;  // of the largest term of a sum
  bool is_beyond = false;
};

class GapFinder {
 public:
  GapFinder(const History& first, const History& second, const Alignment& alignment, Leniency leniency)
      : first_(first), second_(second), alignment_(alignment), leniency_(leniency) {
    for (Index event = 0; event < first.events.size(); ++event) {
      const Slack given = slack_given_to(event);
      Slack own;
      gaps.push_back(gap_of(event, given, own));
      own.is_beyond = gaps.back() == ValueGap::kBeyond;
      if (gaps.back() == ValueGap::kUnknown) own.add(given);
      slacks_.push_back(own);
    }
  }

  std::vector<ValueGap> gaps;

 private:
  double size_of_value(Index event) const {
    if (event == kNoIndex) return 0;
    double size = 0;
    for (size_t lane = 0; lane < first_.note_of(event).lanes.size(); ++lane) {
      const double number = std::abs(first_.number_of(event, lane));
      if (std::isfinite(number)) size = std::max(size, number);
    }
    return size;
  }

  Slack slack_given_to(Index event) const {
    Slack given;
    for (const Index source : first_.sources_of(event)) {
      if (source != kNoIndex) given.add(slacks_[source]);
    }
    if (first_.note_of(event).manner.is_sum) given.size = std::max(given.size, largest_term(event));
    return given;
  }

  // Of "a * b + c", or of a function such as mad(a, b, c). The products are not noted.
  double largest_term(Index event) const {
    const std::string& pattern = first_.note_of(event).pattern;
    const size_t call = pattern.find('(');
    auto source = first_.sources_of(event).begin();
    double largest = 0;
    double term = 1;
    size_t operands = 0;
    for (const std::string& word : split(pattern.substr(call + 1), ' ')) {
      if (word == "*") continue;
      if (word == "+" || word == "-" || (call != std::string::npos && operands == 2))
        largest = std::max(largest, std::exchange(term, 1));
      if (word == "+" || word == "-") continue;
      term *= word[0] == probe::kOperandMark ? size_of_value(*source++)
                                             : std::abs(std::strtod(word.c_str(), nullptr));
      ++operands;
    }
    return std::max(largest, term);
  }

  ValueGap gap_of(Index event, const Slack& given, Slack& own) const {
    const Index partner = alignment_.events[0][event];
    if (partner == kNoIndex) return ValueGap::kUnknown;
    const Note& note = first_.note_of(event);
    const Note& other = second_.note_of(partner);
    const Event& here = first_.events[event];
    const Event& there = second_.events[partner];
    const bool is_pixel = note.shape.space == CLC_IMAGE;
    if (note.kind == NoteKind::kStore &&
        (is_pixel ? here.address != there.address
                  : differ_in_place(first_, here.accessed, second_, there.accessed, alignment_)))
      return ValueGap::kBeyond;
    if (note.lanes.empty() || note.lanes.size() != other.lanes.size()) return ValueGap::kUnknown;
    if (note.lanes[0].scalar == Scalar::kPointer || other.lanes[0].scalar == Scalar::kPointer)
      return differ_in_place(first_, here.pointee, second_, there.pointee, alignment_) ? ValueGap::kBeyond
                                                                                       : ValueGap::kUnknown;

    ValueGap gap = ValueGap::kNone;
    for (size_t lane = 0; lane < note.lanes.size(); ++lane) {
      const Scalar scalar = note.lanes[lane].scalar;
      const double value = first_.number_of(event, lane);
      const double expected = second_.number_of(partner, lane);
      if (!is_floating(scalar) && !is_floating(other.lanes[lane].scalar)) {
        if (scalar_bits(scalar, first_.lane_of(event, lane)) !=
            scalar_bits(other.lanes[lane].scalar, second_.lane_of(partner, lane)))
          return ValueGap::kBeyond;
      } else if (value != expected && !(std::isnan(value) && std::isnan(expected))) {
        const double difference = std::abs(value - expected);
        const double size = std::max(std::abs(value), std::abs(expected));
        if (!std::isfinite(difference) ||
            difference > allowance(note, note.code != other.code, scalar, size, given))
          return ValueGap::kBeyond;
        own.absolute = std::max(own.absolute, difference);
        own.relative = std::max(own.relative, difference / size);
        gap = ValueGap::kRounding;
      }
    }
    return gap;
  }

  double allowance(const Note& note, bool is_edited, Scalar scalar, double size, const Slack& given) const {
    // What is left of a real difference is no rounding, however small.
    if (leniency_ == Leniency::kNone || !is_floating(scalar) || given.is_beyond) return 0;
    const double step = kPreciseUlps * last_place_of(scalar);
    if (leniency_ == Leniency::kOwn) return step * size;
    const bool is_product = note.kind == NoteKind::kOperation && !note.manner.is_sum &&
                            note.pattern.find('(') == std::string::npos;
    return step * std::max(size, note.manner.is_sum || is_edited ? given.size : 0) +
           (note.manner.is_approximate ? kApproximateError * std::max(size, 0.25) : 0) +
           (is_product ? 0 : kAbsoluteGrowth * given.absolute) + kRelativeGrowth * given.relative * size;
  }

  const History& first_;
  const History& second_;
  const Alignment& alignment_;
  const Leniency leniency_;
  std::vector<Slack> slacks_;
};

}  // namespace

std::vector<ValueGap> gaps_between(const History& first, const History& second, const Alignment& alignment,
                                   Leniency leniency) {
  return GapFinder(first, second, alignment, leniency).gaps;
}

double ulps_between(const History& first, Index own, const History& second, Index other) {
  double largest = 0;
  for (size_t lane = 0; lane < first.note_of(own).lanes.size(); ++lane) {
    const Scalar scalar = first.note_of(own).lanes[lane].scalar;
    const double value = first.number_of(own, lane);
    const double expected = second.number_of(other, lane);
    if (!is_floating(scalar) || !std::isfinite(value - expected) || value == expected) continue;
    const double unit =
        std::ldexp(last_place_of(scalar), std::ilogb(std::max(std::abs(value), std::abs(expected))));
    largest = std::max(largest, std::ceil(std::abs(value - expected) / unit));
  }
  return largest;
}

bool differ_in_place(const History& first, const Position& own, const History& second, const Position& other,
                     const Alignment& alignment) {
  if (own.memory == kNoIndex || other.memory == kNoIndex) {
    // One is outside memory that both sides have, in the same size.
    const Index here =
        own.memory != kNoIndex || other.memory == kNoIndex ? own.memory : alignment.notes[1][other.memory];
    const Index there = here != kNoIndex ? alignment.notes[0][here] : kNoIndex;
    return there != kNoIndex && first.trail.extents == second.trail.extents &&
           first.trail.notes[here].shape.extent == second.trail.notes[there].shape.extent;
  }
  const Note& memory = first.trail.notes[own.memory];
  const Note& others = second.trail.notes[other.memory];
  if (memory.pointee_space == CLC_GLOBAL && others.pointee_space == CLC_GLOBAL)
    return memory.parameter != others.parameter || own.offset != other.offset;
  const Index partner = alignment.notes[0][own.memory];
  return partner != kNoIndex && (partner != other.memory ||
                                 (memory.shape.extent == others.shape.extent && own.offset != other.offset));
}

}  // namespace clc::replay
