#pragma once

#include <map>
#include <optional>

#include "results/finding.hpp"

namespace clc::inspect {

// One source file, whose lines count from 1 as an editor has them.
class SourceText {
 public:
  explicit SourceText(std::string text);
  SourceText(const SourceText&) = delete;

  const std::string& text() const { return text_; }
  uint64_t line_count() const { return lines_.size(); }

  // The line that a compiler calls `place`, if the file goes by `name` and that line has the place's text.
  std::optional<uint64_t> find(const results::SourceLine& place, const std::string& name) const;
  // The same, by what #line says.
  std::optional<uint64_t> find_renumbered(const results::SourceLine& place, const std::string& name);

  std::vector<uint64_t> lines_changed_from(const SourceText& original) const;
  // Of SPIR-V assembly: the first line of each kernel's function.
  std::map<std::string, uint64_t> entry_points() const;

 private:
  struct LineMarker {
    uint64_t next_line = 0;
    uint64_t number = 0;
    std::string name;  // empty for the file's own
  };

  bool has_text(uint64_t line, const results::SourceLine& place) const;
  std::vector<LineMarker> read_markers() const;

  std::string text_;
  std::vector<std::string_view> lines_;
  std::optional<std::vector<LineMarker>> markers_;
};

}  // namespace clc::inspect
