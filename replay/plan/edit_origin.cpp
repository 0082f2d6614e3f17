#include "replay/plan/edit_origin.hpp"

#include <algorithm>
#include <set>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

using LineSet = std::multiset<std::string>;

// Without white space, which a formatter or another system's line ends would change.
struct Text {
  void add(const std::string& code) {
    std::string previous;
    for (std::string line :
         split(frontend::is_spirv(code) ? frontend::disassemble_spirv(code) : code, '\n')) {
      std::erase_if(line, [](unsigned char letter) { return letter <= ' '; });
      if (line.empty()) continue;
      lines.insert(line);
      neighbours.insert(std::exchange(previous, line) + " " + line);
    }
  }

  // A binary has its key for a text, so that no edit is like it, and no other program.
  void add(const format::Capture& capture, const format::Program& program) {
    for (const format::Program* input : program.inputs) add(capture, input->portable());
    if (is_one_of(program.build.origin, {format::Origin::Source, format::Origin::Il})) {
      add(capture.read_program_file(program.build.files.at(0)->file));
    } else if (program.inputs.empty()) {
      add(program.key);
    }
  }

  LineSet lines;
  LineSet neighbours;  // each two lines in a row, for texts that differ only in their order
};

LineSet only_in(const LineSet& lines, const LineSet& other) {
  LineSet rest;
  std::ranges::set_difference(lines, other, std::inserter(rest, rest.end()));
  return rest;
}

// Of the lines that `own` has beyond `other`, the share that the edit has too; none if there are none.
std::optional<double> share_kept(const LineSet& edit, const LineSet& own, const LineSet& other) {
  const size_t telling = only_in(own, other).size();
  if (telling == 0) return std::nullopt;
  return 1 - static_cast<double>(only_in(only_in(own, other), only_in(edit, other)).size()) / telling;
}

bool sides_with(const LineSet& edit, const LineSet& own, const LineSet& other) {
  if (own == other) return true;
  const double kept = share_kept(edit, own, other).value_or(share_kept(edit, own, {}).value_or(0));
  return kept > 0.5 && kept >= share_kept(edit, other, own).value_or(0) + 0.5;
}

}  // namespace

std::vector<const format::Program*> origins_of(const SourceEdit& edit, const format::Capture& capture,
                                               std::span<const format::Program* const> candidates) {
  Text edited;
  edited.add(edit.text);
  std::vector<Text> texts(candidates.size());
  for (size_t index = 0; index < texts.size(); ++index) texts[index].add(capture, *candidates[index]);
  std::vector<const format::Program*> origins;
  for (size_t index = 0; index < texts.size(); ++index) {
    const auto beats = [&, &own = texts[index]](const Text& other) {
      return own.lines != other.lines ? sides_with(edited.lines, own.lines, other.lines)
                                      : sides_with(edited.neighbours, own.neighbours, other.neighbours);
    };
    if (std::ranges::all_of(texts, beats)) origins.push_back(candidates[index]);
  }
  return origins;
}

}  // namespace clc::replay
