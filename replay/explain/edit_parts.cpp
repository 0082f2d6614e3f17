#include "replay/explain/edit_parts.hpp"

#include <algorithm>
#include <cctype>

#include "common/base/common_subsequence.hpp"
#include "frontend/text/options.hpp"

namespace clc::replay {
namespace {

// As for any text: runs of letters and digits, and single signs. Each has the spaces behind it.
struct WordList {
  explicit WordList(std::string_view text) {
    const auto is_letter = [&](size_t at) {
      return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    constexpr std::string_view kSpaces = " \t\r\n";
    for (size_t at = text.find_first_not_of(kSpaces); at != std::string_view::npos;) {
      size_t end = at + 1;
      while (is_letter(at) && is_letter(end)) ++end;
      starts.push_back(at);
      hashes.push_back(hash64(bytes_of(text.substr(at, end - at))));
      at = text.find_first_not_of(kSpaces, end);
    }
    starts.push_back(text.size());
  }

  std::vector<size_t> starts;
  std::vector<uint64_t> hashes;
};

// Bytes of the edit, and those of the original that they replace.
struct Replacement {
  size_t begin = 0;
  size_t end = 0;
  std::string_view original;
};

// By the edit's line.
std::map<size_t, std::vector<Replacement>> replacements(std::string_view original, std::string_view edit) {
  const WordList before(original);
  const WordList after(edit);
  std::vector<IndexPair> kept = common_subsequence(before.hashes, after.hashes);
  kept.emplace_back(before.hashes.size(), after.hashes.size());
  std::map<size_t, std::vector<Replacement>> lines;
  IndexPair next;
  size_t line = 1;
  size_t counted = 0;
  for (const auto& [in_before, in_after] : kept) {
    if (in_before > next.first || in_after > next.second) {
      const size_t begin = after.starts[next.second];
      line += std::count(edit.begin() + std::exchange(counted, begin), edit.begin() + begin, '\n');
      lines[line].push_back(
          {begin, after.starts[in_after],
           original.substr(before.starts[next.first], before.starts[in_before] - before.starts[next.first])});
    }
    next = {in_before + 1, in_after + 1};
  }
  return lines;
}

SourceEdit taking_back(SourceEdit edit, std::span<const Replacement> parts) {
  std::for_each(parts.rbegin(), parts.rend(), [&](const Replacement& part) {
    edit.text.replace(part.begin, part.end - part.begin, part.original);
  });
  return edit;
}

}  // namespace

std::vector<PartialEdit> partial_edits(const Replayer& replayer, LaunchRef launch) {
  const Request& request = replayer.request;
  const std::string& options = request.change.options;
  std::vector<PartialEdit> edits;
  const std::vector<frontend::BuildOption> added = frontend::parse_options(options);
  for (const frontend::BuildOption& left_out : added) {
    std::string rest;
    for (const frontend::BuildOption& each : added) rest += &each != &left_out ? each.typed + " " : "";
    edits.push_back({left_out.typed, request.source, rest});
  }
  const format::Program& program = program_of(launch)->portable();
  if (request.change.new_source && program.build.origin == format::Origin::Source) {
    const SourceTree original = replayer.capture.source_tree(program);
    for (const auto& [line, parts] : replacements(original.at(0).text, request.source.text)) {
      const std::string name = fmt::format("line {}", line);
      edits.push_back({name, taking_back(request.source, parts), options});
      for (size_t index = 0; parts.size() > 1 && index < parts.size(); ++index)
        edits.push_back({name, taking_back(request.source, std::span(parts).subspan(index, 1)), options});
    }
  }
  return edits.size() > 1 ? edits : std::vector<PartialEdit>();
}

}  // namespace clc::replay
