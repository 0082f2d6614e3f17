#include "inspect/diff/text_diff.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/common_subsequence.hpp"
#include "common/base/fmt.hpp"
#include "common/base/hash.hpp"
#include "common/base/text.hpp"
#include "frontend/frontend.hpp"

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

// Cuts lines that each begin with ' ', '-' or '+' down to hunks.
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

std::vector<uint64_t> hashes_of(const std::vector<std::string_view>& lines) {
  std::vector<uint64_t> hashes(lines.size());
  std::ranges::transform(lines, hashes.begin(), [](std::string_view line) { return hash64(bytes_of(line)); });
  return hashes;
}

template <typename Rename>
std::string with_ids(std::string_view line, Rename rename) {
  std::string text;
  for (size_t at = 0; (at = line.find('%')) != std::string_view::npos;) {
    const std::string_view id = line.substr(at, line.find(' ', at) - at);
    text.append(line.substr(0, at)).append(rename(id));
    line.remove_prefix(at + id.size());
  }
  return text.append(line);
}

// What stays of an instruction when ids are numbered anew.
std::string shape_of(std::string_view line) {
  return with_ids(line,
                  [](std::string_view id) { return id.substr(0, id.find_last_not_of("0123456789") + 1); });
}

std::string_view result_of(std::string_view line) {
  return line.starts_with('%') ? line.substr(0, line.find(' ')) : "";
}

// Without the header, and with the declarations sorted, since their order means nothing.
struct Instructions {
  explicit Instructions(std::string_view module) {
    const std::string text = frontend::disassemble_spirv(module);
    for (const std::string_view line : lines_of(text)) {
      if (!line.starts_with(';')) lines.emplace_back(trim(line));
    }
    const auto code = std::ranges::find_if(
        lines, [](const std::string& line) { return line.find("= OpFunction ") != std::string::npos; });
    std::ranges::stable_sort(lines.begin(), code, {}, [](const std::string& line) {
      return result_of(line).empty() ? "" : shape_of(line);
    });
    for (const std::string& line : lines) shapes.push_back(hash64(bytes_of(shape_of(line))));
  }

  std::vector<std::string> lines;
  std::vector<uint64_t> shapes;
};

}  // namespace

std::string unified_diff(std::string_view a, std::string_view b) {
  const std::vector<std::string_view> a_lines = lines_of(a);
  const std::vector<std::string_view> b_lines = lines_of(b);
  std::string marked;
  const auto add = [&](char mark, std::string_view line) {
    marked.append(1, mark).append(line).push_back('\n');
  };
  IndexPair next;
  const auto add_changes_up_to = [&](size_t in_a, size_t in_b) {
    while (next.first < in_a) add('-', a_lines[next.first++]);
    while (next.second < in_b) add('+', b_lines[next.second++]);
  };
  for (const auto& [in_a, in_b] : common_subsequence(hashes_of(a_lines), hashes_of(b_lines))) {
    add_changes_up_to(in_a, in_b);
    add(' ', a_lines[in_a]);
    next = {in_a + 1, in_b + 1};
  }
  add_changes_up_to(a_lines.size(), b_lines.size());
  return hunks_of(marked);
}

std::string spirv_diff(std::string_view a, std::string_view b) {
  const Instructions in_a(a);
  const Instructions in_b(b);
  std::map<std::string_view, std::string_view> names;
  std::set<std::string_view> taken;
  for (const auto& [i, j] : common_subsequence(in_a.shapes, in_b.shapes))
    taken.insert(names[result_of(in_b.lines[j])] = result_of(in_a.lines[i]));
  // No two ids get one name, so the renaming cannot hide a difference.
  const auto rename = [&](std::string_view id) {
    return names.contains(id) ? std::string(names.at(id)) : std::string(id) + (taken.contains(id) ? "'" : "");
  };
  std::string a_text;
  std::string b_text;
  for (const std::string& line : in_a.lines) a_text += line + '\n';
  for (const std::string& line : in_b.lines) b_text += with_ids(line, rename) + '\n';
  return unified_diff(a_text, b_text);
}

}  // namespace clc::inspect
