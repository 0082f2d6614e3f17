#include "inspect/report/source_text.hpp"

#include "common/base/common_subsequence.hpp"
#include "common/base/error.hpp"
#include "common/base/file.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "frontend/outlines.hpp"

namespace clc::inspect {
namespace {

// Other bytes may not have come through JSON as they were.
std::string ascii_of(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](char letter) { return static_cast<unsigned char>(letter) > 127; });
  return kept;
}

// The folders differ once a capture is moved.
bool is_same_file(const std::string& a, const std::string& b) {
  return fs::path(a).filename() == fs::path(b).filename();
}

}  // namespace

SourceText::SourceText(std::string text) : text_(std::move(text)) {
  for (std::string_view rest = text_;;) {
    const size_t end = rest.find_first_of("\r\n");
    lines_.push_back(rest.substr(0, end));
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
  }
}

bool SourceText::has_text(uint64_t line, const results::SourceLine& place) const {
  return line >= 1 && line <= lines_.size() &&
         ascii_of(lines_[line - 1]).find(ascii_of(place.text)) != std::string::npos;
}

std::optional<uint64_t> SourceText::find(const results::SourceLine& place, const std::string& name) const {
  return is_same_file(name, place.file) && has_text(place.line, place) ? std::optional(place.line)
                                                                       : std::nullopt;
}

std::vector<SourceText::LineMarker> SourceText::read_markers() const try {
  std::vector<LineMarker> markers;
  for (const frontend::Directive& directive : frontend::outline_of(text_).directives) {
    const size_t number = directive.name == "line" ? 2 : 1;
    if (!directive.is_line_marker() || number >= directive.tokens.size()) continue;
    std::string name = markers.empty() ? "" : markers.back().name;
    if (number + 1 < directive.tokens.size()) {
      const std::string& quoted = directive.tokens[number + 1].text;
      name = quoted.substr(1, quoted.size() - 2);
    }
    markers.push_back(
        {directive.next_line, std::strtoull(directive.tokens[number].text.c_str(), nullptr, 10), name});
  }
  return markers;
} catch (const Error&) {
  return {};
}

std::optional<uint64_t> SourceText::find_renumbered(const results::SourceLine& place,
                                                    const std::string& name) {
  if (!markers_) markers_ = read_markers();
  // The nearest marker ahead of a line is the one that counts, but one in a skipped branch does not.
  std::optional<uint64_t> found;
  uint64_t nearest = UINT64_MAX;
  for (const LineMarker& marker : *markers_) {
    const uint64_t distance = place.line - marker.number;
    if (place.line < marker.number || distance >= nearest ||
        !is_same_file(marker.name.empty() ? name : marker.name, place.file) ||
        !has_text(marker.next_line + distance, place))
      continue;
    nearest = distance;
    found = marker.next_line + distance;
  }
  return found;
}

std::vector<uint64_t> SourceText::lines_changed_from(const SourceText& original) const {
  const auto hashes = [](const SourceText& file) {
    std::vector<uint64_t> all;
    all.reserve(file.lines_.size());
    for (const std::string_view line : file.lines_) all.push_back(hash64(bytes_of(line)));
    return all;
  };
  std::vector<bool> is_kept(lines_.size());
  for (const auto& [theirs, ours] : common_subsequence(hashes(original), hashes(*this))) is_kept[ours] = true;
  std::vector<uint64_t> changed;
  for (size_t i = 0; i < lines_.size(); ++i) {
    if (!is_kept[i]) changed.push_back(i + 1);
  }
  return changed;
}

std::map<std::string, uint64_t> SourceText::entry_points() const {
  std::map<std::string, std::string> names;  // by id
  std::map<std::string, uint64_t> lines;
  for (size_t i = 0; i < lines_.size(); ++i) {
    const std::vector<std::string> words = split(lines_[i], ' ');
    if (words.size() < 4) continue;
    if (words[0] == "OpEntryPoint") names[words[2]] = words[3].substr(1, words[3].size() - 2);
    if (words[2] == "OpFunction" && names.contains(words[0])) lines[names[words[0]]] = i + 1;
  }
  return lines;
}

}  // namespace clc::inspect
