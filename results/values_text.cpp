#include "results/values_text.hpp"

#include <map>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "results/finding_text.hpp"

namespace clc::results {
namespace {

constexpr uint64_t kMostRoundsShown = 8;

std::string step_text(const Step& step) {
  using enum Step::Kind;
  switch (step.kind) {
    case kAssign:
    case kStore:
      return step.variable + (step.text.empty() ? " is set" : " = " + step.text);
    case kLoad:
      return step.variable + (step.text.empty() ? " is read" : " is " + step.text);
    case kCall:
      return "enters " + step.variable;
    case kReturn:
      return step.text.empty() ? "returns" : "returns " + step.text;
    case kRound:
      return fmt::format("iteration {} of {}", format_count(step.round), format_count(step.rounds));
    default:
      return step.text;
  }
}

std::string placed(const SourceLine& place, const std::string& message) {
  return fmt::format("{}:{}: {}", place.file, place.line, message);
}

}  // namespace

std::vector<StepLine> step_lines(std::span<const Step> steps) {
  std::vector<StepLine> lines;
  std::map<uint32_t, uint64_t> last_rounds;  // by depth, like the next
  std::map<uint32_t, uint64_t> loop_lines;
  uint32_t shown_depth = UINT32_MAX;
  bool is_open = false;
  for (const Step& step : steps) {
    if (step.depth > shown_depth) continue;
    const bool is_round = step.kind == Step::Kind::kRound;
    shown_depth = is_round && is_folded(step.round, step.rounds, kMostRoundsShown) ? step.depth : UINT32_MAX;
    if (shown_depth != UINT32_MAX) continue;
    if (const uint64_t next = is_round ? std::exchange(last_rounds[step.depth], step.round) + 1 : 0;
        step.round > 1 && step.round > next) {
      lines.push_back(
          {{}, step.depth, fmt::format("... {} left out", count_of(step.round - next, "iteration"))});
      is_open = false;
    }
    if (!is_open || lines.back().place.line != step.place.line || lines.back().place.file != step.place.file)
      lines.push_back(
          {step.place,
           step.depth - (step.depth > 0 && loop_lines[step.depth - 1] == step.place.line ? 1 : 0)});
    loop_lines[step.depth] = is_round ? step.place.line : 0;
    const std::string text = step_text(step);
    lines.back().text += (lines.back().text.empty() || text.empty() ? "" : "; ") + text;
    is_open = !is_round && step.kind != Step::Kind::kCall && step.kind != Step::Kind::kReturn;
  }
  return lines;
}

std::vector<std::span<const Step>> steps_by_launch(const Followed& followed) {
  std::vector<std::span<const Step>> launches;
  for (auto first = followed.steps.begin(); first != followed.steps.end();) {
    const auto end = std::find_if(first, followed.steps.end(),
                                  [&](const Step& each) { return each.launch != first->launch; });
    launches.emplace_back(std::exchange(first, end), end);
  }
  return launches;
}

std::string followed_text(const Followed& followed, std::string_view subject) {
  constexpr size_t kWidestSource = 64;
  std::string text;
  for (const std::span<const Step> steps : steps_by_launch(followed)) {
    text += fmt::format("\nwork-item {} of launch {}{}\n", work_item_text(followed.work_item),
                        steps.front().launch, printable(subject));
    const std::vector<StepLine> lines = step_lines(steps);
    const auto source_of = [](const StepLine& line) {
      return std::string(2 * size_t{line.depth}, ' ') + printable(line.place.text);
    };
    size_t width = 0;
    for (const StepLine& line : lines) width = std::clamp(source_of(line).size(), width, kWidestSource);
    std::string file;
    for (const StepLine& line : lines) {
      if (line.place.line == 0) {
        text += fmt::format("{:5} | {}{}\n", "", source_of(line), line.text);
        continue;
      }
      if (std::exchange(file, line.place.file) != file) text += fmt::format("  in {}:\n", printable(file));
      const std::string source = source_of(line);
      const std::string shown = source.size() > width ? fmt::format("{:.{}}...", source, width - 3) : source;
      text += line.text.empty()
                  ? fmt::format("{:5} | {}\n", line.place.line, shown)
                  : fmt::format("{:5} | {:{}}  {}\n", line.place.line, shown, width, printable(line.text));
    }
  }
  for (const std::string& remark : followed.remarks) text += fmt::format("  {}\n", printable(remark));
  return text;
}

std::vector<std::string> parting_lines(const Parting& parting) {
  std::vector<std::string> lines;
  const auto add = [&](const SourceLine& place, const std::string& message) {
    lines.push_back(placed(place, message));
    lines.push_back(fmt::format("{:5} | {}", place.line, place.text));
  };
  add(parting.place, fmt::format("{}, for work-item {}: {}",
                                 parting.is_certain ? "the results first differ here"
                                                    : "the results first differ here or earlier",
                                 work_item_text(parting.place.work_item), parting.message));
  if (parting.upstream)
    add(*parting.upstream, "it grows from a small difference: " + parting.upstream_message);
  lines.insert(lines.end(), parting.remarks.begin(), parting.remarks.end());
  return lines;
}

std::string author_text(const Author& author, bool with_launch) {
  const std::string item = "work-item " + work_item_text(author.work_item) +
                           (with_launch ? fmt::format(" of launch {}", author.launch) : "");
  return (author.is_of_original
              ? fmt::format("nothing stores to {}, as {} does in the original", author.element, item)
              : fmt::format("{} stores {}", item, author.element)) +
         (author.command.empty() ? "" : "; to follow it: " + author.command);
}

}  // namespace clc::results
