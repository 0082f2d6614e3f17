#include "replay/experiments/edit_origin.hpp"

#include <algorithm>
#include <set>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

using Lines = std::multiset<std::string>;

// Without white space, which a formatter or another system's line ends would change.
void add_lines(const std::string& code, Lines& lines) {
  for (std::string line : split(frontend::is_spirv(code) ? frontend::disassemble_spirv(code) : code, '\n')) {
    std::erase_if(line, [](unsigned char letter) { return letter <= ' '; });
    if (!line.empty()) lines.insert(std::move(line));
  }
}

// A binary has its key for a text, so that no edit is like it, and no other program.
void add_lines(const format::Capture& capture, const format::Program& program, Lines& lines) {
  for (const format::Program* input : program.inputs) add_lines(capture, input->portable(), lines);
  if (is_one_of(program.build.origin, {format::Origin::Source, format::Origin::Il})) {
    add_lines(capture.read_program_file(program.build.files.at(0)->file), lines);
  } else if (program.inputs.empty()) {
    lines.insert(program.key);
  }
}

Lines only_in(const Lines& lines, const Lines& other) {
  Lines rest;
  std::ranges::set_difference(lines, other, std::inserter(rest, rest.end()));
  return rest;
}

// Of the lines that `own` has beyond `other`, the share that the edit has too; none if there are none.
std::optional<double> share_kept(const Lines& edit, const Lines& own, const Lines& other) {
  const size_t telling = only_in(own, other).size();
  if (telling == 0) return std::nullopt;
  return 1 - static_cast<double>(only_in(only_in(own, other), only_in(edit, other)).size()) / telling;
}

bool sides_with(const Lines& edit, const Lines& own, const Lines& other) {
  if (own == other) return true;
  const double kept = share_kept(edit, own, other).value_or(share_kept(edit, own, {}).value_or(0));
  return kept > 0.5 && kept >= share_kept(edit, other, own).value_or(0) + 0.5;
}

}  // namespace

std::vector<const format::Program*> origins_of(const SourceEdit& edit, const format::Capture& capture,
                                               std::span<const format::Program* const> candidates) {
  Lines edited;
  add_lines(edit.text, edited);
  std::vector<Lines> texts(candidates.size());
  for (size_t index = 0; index < texts.size(); ++index) add_lines(capture, *candidates[index], texts[index]);
  std::vector<const format::Program*> origins;
  for (size_t index = 0; index < texts.size(); ++index) {
    if (std::ranges::all_of(texts,
                            [&](const Lines& other) { return sides_with(edited, texts[index], other); }))
      origins.push_back(candidates[index]);
  }
  return origins;
}

}  // namespace clc::replay
