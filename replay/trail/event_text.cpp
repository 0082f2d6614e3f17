#include "replay/trail/event_text.hpp"

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "common/values/values.hpp"
#include "probe/runtime/trail.h"
#include "replay/engine/source_lines.hpp"

namespace clc::replay {
namespace {

using probe::Note;
using probe::NoteKind;

// "tile[3][4]", or for several elements "in[8..11]". Empty unless they are whole ones.
std::string elements_text(const Note& memory, uint64_t offset, uint64_t size) {
  const probe::Shape& shape = memory.shape;
  if (offset % shape.element != 0 || size % shape.element != 0 ||
      (shape.strides.empty() && size != shape.element))
    return "";
  std::string text = memory.name;
  uint64_t rest = offset / shape.element;
  for (const uint64_t& stride : shape.strides) {
    const bool is_run = &stride == &shape.strides.back() && size > shape.element;
    text += is_run ? fmt::format("[{}..{}]", rest, rest + size / shape.element - 1)
                   : fmt::format("[{}]", rest / stride);
    rest %= stride;
  }
  return text;
}

std::string pixel_text(const Note& note, uint64_t address) {
  constexpr unsigned kDepthShift = 64 - CLC_DEPTH_BITS;
  std::vector<std::string> coordinates{
      std::to_string(address % (uint64_t{1} << CLC_COORDINATE_BITS)),
      std::to_string(address % (uint64_t{1} << kDepthShift) >> CLC_COORDINATE_BITS),
      std::to_string(address >> kDepthShift)};
  coordinates.resize(note.shape.strides.size());
  return fmt::format("{}[{}]", note.name, join(coordinates, ", "));
}

std::string access_text(const History& history, Index event) {
  const Note& note = history.note_of(event);
  const auto& [memory, offset] = history.events[event].accessed;
  if (note.shape.space == CLC_IMAGE) return pixel_text(note, offset);
  if (memory == kNoIndex || note.shape.element == 0) return note.name;
  const std::string elements =
      elements_text(history.trail.notes[memory], offset - note.shape.lead, note.shape.element);
  if (elements.empty()) return note.name;
  return note.manner.involves_others ? fmt::format("{} on {}", note.name, elements) : elements + note.pattern;
}

}  // namespace

results::SourceLine place_of(const Trail& trail, const Note& note) {
  results::SourceLine place = line_of(note.place, trail.files);
  place.work_item = trail.work_item;
  return place;
}

std::string value_text(const History& history, Index event) {
  constexpr size_t kMostLanesShown = 16;
  const Note& note = history.note_of(event);
  if (note.lanes.empty()) return "";
  if (note.kind == NoteKind::kBranch && note.name.empty())
    return history.number_of(event, 0) != 0 ? "true" : "false";
  if (const auto& [memory, offset] = history.events[event].pointee; memory != kNoIndex) {
    const Note& whole = history.trail.notes[memory];
    const std::string element = elements_text(whole, offset, whole.shape.element);
    return element.empty() ? fmt::format("byte {} of {}", offset, whole.name) : "&" + element;
  }
  std::vector<std::string> parts;
  for (size_t lane = 0; lane < std::min(note.lanes.size(), kMostLanesShown); ++lane) {
    const std::string& path = note.lanes[lane].path;
    const std::string number = format_scalar(note.lanes[lane].scalar, history.lane_of(event, lane));
    // The sign of a NaN is the device's own.
    parts.push_back((path.starts_with('.') ? path + " = " : "") + (number == "-nan" ? "nan" : number));
  }
  if (parts.size() < note.lanes.size()) parts.emplace_back("...");
  if (!note.lanes[0].path.empty()) return "{" + join(parts, ", ") + "}";
  return parts.size() == 1 ? parts[0] : "(" + join(parts, ", ") + ")";
}

std::string subject_text(const History& history, Index event) {
  const Note& note = history.note_of(event);
  if (note.kind == NoteKind::kLoad || note.kind == NoteKind::kStore) return access_text(history, event);
  if (note.kind != NoteKind::kOperation) return note.name;
  std::string text;
  auto source = history.sources_of(event).begin();
  for (const char letter : note.pattern) {
    const Index operand = letter == probe::kOperandMark ? *source++ : kNoIndex;
    text += letter != probe::kOperandMark ? std::string(1, letter)
            : operand == kNoIndex         ? "?"
                                          : value_text(history, operand);
  }
  return text;
}

}  // namespace clc::replay
