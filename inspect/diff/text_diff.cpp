#include "inspect/diff/text_diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <dtl/dtl.hpp>

namespace clc::inspect {
namespace {

constexpr size_t kContextLines = 3;

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

// An empty side names the line before it.
std::string hunk_range(size_t lines_before, size_t count) {
  return fmt::format("{},{}", lines_before + (count > 0 ? 1 : 0), count);
}

}  // namespace

std::string hunks_of(std::string_view marked_lines) {
  const std::vector<std::string_view> lines = lines_of(marked_lines);
  std::vector<bool> kept(lines.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i].starts_with('-') && !lines[i].starts_with('+')) continue;
    std::fill(kept.begin() + (i - std::min(i, kContextLines)),
              kept.begin() + std::min(i + kContextLines + 1, lines.size()), true);
  }
  std::string hunks;
  for (size_t i = 0, a_line = 0, b_line = 0; i < lines.size(); ++i, ++a_line, ++b_line) {
    if (!kept[i]) continue;
    const auto [a_before, b_before] = std::pair(a_line, b_line);
    std::string body;
    for (; i < lines.size() && kept[i]; ++i) {
      body.append(lines[i]).push_back('\n');
      if (!lines[i].starts_with('+')) ++a_line;
      if (!lines[i].starts_with('-')) ++b_line;
    }
    hunks += fmt::format("@@ -{} +{} @@\n{}", hunk_range(a_before, a_line - a_before),
                         hunk_range(b_before, b_line - b_before), body);
  }
  return hunks;
}

std::string unified_diff(std::string_view a, std::string_view b) {
  dtl::Diff<std::string_view> script(lines_of(a), lines_of(b), /*deleteFirst=*/true);
  script.compose();
  std::string marked;
  for (const auto& [line, edit] : script.getSes().getSequence()) {
    marked += edit.type == dtl::SES_ADD ? '+' : edit.type == dtl::SES_DELETE ? '-' : ' ';
    marked.append(line).push_back('\n');
  }
  return hunks_of(marked);
}

}  // namespace clc::inspect
