#include "inspect/diff/diff.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/sections.hpp"
#include "launch/argument_text.hpp"
#include "launch/rules_file.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kLinesPerRow = 10;  // of a file's diff, for each row that --top allows

std::string range_text(uint64_t first, uint64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

bool has_several_processes(const Diff& diff) {
  return diff.a->processes().size() > 1 || diff.b->processes().size() > 1;
}

std::string in_process(const Diff& diff, size_t process) {
  return has_several_processes(diff) ? fmt::format(" of process {}", process) : "";
}

template <typename Names>
std::string name_list(const Names& names) {
  std::vector<std::string> plain;
  plain.reserve(names.size());
  for (const std::string& name : names) plain.push_back(display_name(name));
  return shortened(join(plain, ", "), 200);
}

void print_divergence(const Diff& diff, const Divergence& divergence) {
  const auto& [a, b, differences, remarks, is_amplified] = divergence;
  print_heading(fmt::format("First divergence: {}, launch {}{} in A and {}{} in B",
                            display_name(a.process->kernel_of(*a.launch).name), a.launch->number,
                            in_process(diff, a.process->number), b.launch->number,
                            in_process(diff, b.process->number)));
  print_line(cause_text(divergence), Style::kBad);
  for (const Difference& difference : differences) print_line(difference_text(difference));
  for (const std::string& remark : remarks) print_line("note: " + remark, Style::kWarning);
}

void print_hunks(const std::string& hunks, size_t top) {
  const std::vector<std::string> lines = split(printable_lines(hunks), '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i / kLinesPerRow == top) {
      return print_line(fmt::format("and {} more (--top {} shows all)", count_of(lines.size() - i, "line"),
                                    lines.size() / kLinesPerRow + 1),
                        Style::kDim);
    }
    const char mark = lines[i].front();
    const Style style = mark == '+'   ? Style::kGood
                        : mark == '-' ? Style::kBad
                        : mark == '@' ? Style::kDim
                                      : Style::kPlain;
    fmt::print("  {}\n", styled(lines[i], style));
  }
}

void print_build_changes(const Diff& diff, size_t top) {
  for (size_t i = 0; i < std::min(top, diff.builds.size()); ++i) {
    const BuildChange& change = diff.builds[i];
    print_heading(fmt::format("Build of {}: {} in A, {} in B", name_list(change.kernels), change.a->id(),
                              change.b->id()));
    if (!change.options_removed.empty())
      print_line("options only in A: " + join(change.options_removed, " "), Style::kBad);
    if (!change.options_added.empty())
      print_line("options only in B: " + join(change.options_added, " "), Style::kGood);
    for (const std::string& remark : change.remarks) print_line(remark);
    for (const FileChange& file : change.files) {
      if (file.hunks.empty()) {
        print_line(file.name + ": " + file.remark);
        continue;
      }
      print_line("--- A/" + file.name, Style::kBold);
      print_line("+++ B/" + file.name, Style::kBold);
      print_hunks(file.hunks, top);
    }
  }
  if (diff.builds.size() > top) {
    print_heading(fmt::format("{} more builds differ (--top {} shows all)", diff.builds.size() - top,
                              diff.builds.size()));
  }
}

void print_unpaired(const Diff& diff, const char* side, const std::vector<UnpairedRun>& runs, size_t top) {
  print_section(fmt::format("Launches only in {}", side), {">launches", ">count", "first kernel"}, runs, top,
                [&](const UnpairedRun& run) -> std::vector<Cell> {
                  return {range_text(run.first, run.last) + in_process(diff, run.process),
                          format_count(run.launches), display_name(run.kernel)};
                });
}

std::string time_text(const MedianEstimate& time) {
  if (time.samples == 0) return "-";
  return format_duration(time.median) + (time.samples > 1 ? fmt::format(" ±{:.0f}%", 50 * time.noise) : "");
}

void print_kernel_diffs(const Diff& diff, size_t top) {
  std::map<std::string, size_t> rows_by_name;
  for (const KernelDiff& row : diff.kernels) ++rows_by_name[row.name];
  const auto count_cell = [](uint64_t count) {
    return Cell(format_count(count), count > 0 ? Style::kBad : Style::kPlain);
  };
  print_section(
      "Kernels",
      {"kernel", ">pairs", ">inputs differ", ">only outputs differ", ">median A", ">median B", ">change", ""},
      diff.kernels, top, [&](const KernelDiff& row) -> std::vector<Cell> {
        const bool timed = row.a_time.median > 0 && row.b_time.samples > 0;
        return {shortened(display_name(row.name), 60) +
                    (rows_by_name[row.name] > 1 ? " [" + row.program + "]" : ""),
                format_count(row.pairs),
                count_cell(row.inputs_differ),
                count_cell(row.outputs_differ),
                time_text(row.a_time),
                time_text(row.b_time),
                timed ? fmt::format("{:+.0f}%", 100 * (row.b_time.median / row.a_time.median - 1)) : "-",
                row.time_verdict};
      });
}

template <typename Row, typename Text>
void print_findings(const Diff& diff, const char* heading, const std::vector<Row>& rows, size_t top,
                    Text text_of) {
  if (!rows.empty()) print_heading(heading);
  for (size_t i = 0; i < std::min(top, rows.size()); ++i) {
    print_line(text_of(diff, rows[i]));
    if (!rows[i].command.empty()) print_line("  to find out: " + rows[i].command, Style::kDim);
  }
  if (rows.size() > top)
    print_line(fmt::format("and {} more (--top {} shows all)", rows.size() - top, rows.size()), Style::kDim);
}

void print_rules(const Diff& diff) {
  const std::vector<Rule> rules = diff.settling_rules();
  if (rules.empty()) return;
  print_heading("If such differences are harmless here, save this in a file and give it to --rules:");
  for (const std::string& line : split(rules_text(rules), '\n')) print_line(line);
}

void print_coverage(const Diff& diff, size_t top) {
  const std::vector<std::string> notes = notes_on(diff);
  if (notes.empty() && diff.blind_spots.empty()) return;
  print_heading("Notes");
  for (const std::string& line : notes) print_line(line);
  for (size_t i = 0; i < std::min(top, diff.blind_spots.size()); ++i) {
    const BlindSpot& spot = diff.blind_spots[i];
    print_line(blind_spot_text(diff, spot), Style::kWarning);
    if (!spot.command.empty()) print_line("  to find out: " + spot.command, Style::kDim);
  }
  if (diff.blind_spots.size() > top)
    print_line(fmt::format("and likewise in {} more processes", diff.blind_spots.size() - top));
}

void print_side(const char* name, const Capture& capture, uint64_t launches, uint64_t processes,
                const std::set<std::string>& devices) {
  const std::string line =
      fmt::format("{}: {}, {}{}{}", name, capture.folder().string(), count_of(launches, "launch"),
                  processes != 1 ? " in " + count_of(processes, "process") : "",
                  devices.empty() ? "" : " on " + name_list(devices));
  fmt::print("{}\n", printable(line));
}

}  // namespace

std::string verdict_text(const Diff& diff) {
  const std::string memory = diff.memory_compared == diff.pairs ? "all"
                             : diff.memory_compared == 0        ? "none"
                                                                : format_count(diff.memory_compared);
  constexpr std::array kWords{"same", "different", "no verdict", "undecided"};
  const bool is_partly_same = diff.outcome() == Diff::Outcome::kSame && diff.memory_compared < diff.pairs;
  const char* const word =
      is_partly_same ? "same as far as compared" : kWords.at(static_cast<size_t>(diff.outcome()));
  if (diff.pairs == 0)
    return fmt::format("{}: {}", word,
                       diff.differs() ? "no launches pair up" : "neither run launched anything");
  return fmt::format("{}: {} of launches, with memory compared in {} of them", word,
                     count_of(diff.pairs, "pair"), memory);
}

std::string cause_text(const Divergence& divergence) {
  switch (divergence.differences.front().cause) {
    case Difference::Cause::kArguments:
      return "The arguments differ, so the cause is on the host.";
    case Difference::Cause::kInputs:
      return divergence.remarks.empty() ? "The inputs already differed, so the cause is on the host."
                                        : "The inputs already differed.";
    case Difference::Cause::kOutputs:
      if (divergence.is_amplified)
        return "Inputs that differed by rounding gave outputs that differ more: the kernel may only amplify "
               "that.";
      return "Equal inputs gave different outputs, so the cause is in the kernel or the driver.";
    default:
      return "The launch ended differently.";
  }
}

std::string difference_text(const Difference& difference) {
  std::string values = fmt::format("{} in A, {} in B", difference.a, difference.b);
  if (difference.cause == Difference::Cause::kState) return values;
  const std::string name = difference.argument ? argument_text(difference.what) : difference.what;
  if (!difference.comparison) return name + ": " + values;
  const Comparison& found = *difference.comparison;
  const std::string ulp = found.max_ulp > 0 ? fmt::format(" ({} ULP)", format_count(found.max_ulp)) : "";
  if (difference.cause == Difference::Cause::kArguments) return name + ": " + values + ulp;
  const uint64_t count = found.mismatching > 0 ? found.mismatching : found.undecided;
  return fmt::format(
      "{} {} the launch: {} of {} {}; first at [{}]{}: {}; largest difference {:.6g}{}; relative L2 error "
      "{:.2g}{}",
      name, difference.cause == Difference::Cause::kInputs ? "before" : "after", format_count(count),
      count_of(found.elements, "element"), count == 1 ? "differs" : "differ", found.first_index,
      found.first_path, values, found.max_absolute_error, ulp, found.relative_l2,
      untyped_remark(difference.why_untyped));
}

std::string blind_spot_text(const Diff& diff, const BlindSpot& spot) {
  const std::string a = range_text(spot.a.first, spot.a.second);
  const std::string b = range_text(spot.b.first, spot.b.second);
  const bool earlier = diff.divergence && diff.divergence->a.process->number == spot.process;
  if (spot.is_chained) {
    return fmt::format("no memory to compare in {}{}: a chain holds none between its launches",
                       count_of(spot.launches, "pair"), in_process(diff, spot.process));
  }
  return fmt::format(
      "no snapshots to compare in {}{}{}; capture {}", count_of(spot.launches, "pair"),
      in_process(diff, spot.process), earlier ? " before the divergence" : "",
      a == b ? "both runs again with --snapshot all --launches " + a
             : fmt::format("again with --snapshot all, A with --launches {} and B with --launches {}", a, b));
}

std::string culprit_text(const Diff& diff, const Culprit& culprit) {
  return fmt::format(
      "{} adds a relative L2 error of {:.2g} to {}, in launch {}{} of A{}",
      shortened(display_name(culprit.a.process->kernel_of(*culprit.a.launch).name), 60), culprit.error,
      argument_text(culprit.argument), culprit.a.launch->number, in_process(diff, culprit.a.process->number),
      culprit.inherited > 0 ? fmt::format(", where its inputs differed by {:.2g}", culprit.inherited) : "");
}

std::string undecided_text(const Diff& diff, const Undecided& undecided) {
  const Difference& first = undecided.differences.front();
  return fmt::format(
      "{}, {} from launch {}{} of A: {}",
      shortened(display_name(undecided.a.process->kernel_of(*undecided.a.launch).name), 60),
      count_of(undecided.pairs, "pair"), undecided.a.launch->number,
      in_process(diff, undecided.a.process->number),
      !undecided.is_scheduled() ? difference_text(first)
      : first.is_reordering()
          ? argument_text(first.what) +
                " holds the same elements in another order, which depends on how work-items were scheduled"
          : argument_text(first.what) +
                " differs, after inputs whose order depends on how work-items were scheduled");
}

std::vector<std::string> notes_on(const Diff& diff) {
  std::vector<std::string> notes;
  const auto add = [&](uint64_t pairs, fmt::format_string<std::string> text) {
    if (pairs > 0) notes.push_back(fmt::format(text, count_of(pairs, "pair")));
  };
  add(diff.only_close, "values differ within tolerance in {}; --ulp 0 finds the first");
  add(diff.unused_inputs, "input bytes differ in {}, and change no result there");
  add(diff.uninitialized, "bytes that nothing had written yet differ in {}, and are ignored");
  add(diff.poison_would_tell,
      "undefined bytes still differ after {}, as they would if one run left out a store; capture both runs "
      "with --poison to tell");
  for (const auto& [reason, pairs] : diff.unseen)
    notes.push_back(fmt::format("results could not be compared in {}: {}", count_of(pairs, "pair"), reason));
  if (diff.ignored > 0) notes.push_back(count_of(diff.ignored, "argument") + " ignored by rules");
  if (diff.drift) {
    notes.push_back(
        fmt::format("unchanged kernels take {:.2f}x as long in B, so the machine's speed differed; only what "
                    "stands out from that is slower or faster",
                    *diff.drift));
  }
  return notes;
}

void print_diff(const Diff& diff, size_t top) {
  print_side("A", *diff.a, diff.launches.first, diff.processes.first, diff.devices.first);
  print_side("B", *diff.b, diff.launches.second, diff.processes.second, diff.devices.second);
  constexpr std::array kStyles{Style::kGood, Style::kBad, Style::kBad, Style::kWarning};
  fmt::print("{}\n", styled(verdict_text(diff), kStyles.at(static_cast<size_t>(diff.outcome()))));
  if (diff.divergence) print_divergence(diff, *diff.divergence);
  print_findings(diff, "Kernels that add error", diff.culprits, top, culprit_text);
  print_findings(diff, "Undecided", diff.undecided, top, undecided_text);
  print_rules(diff);
  if (!diff.kernels_removed.empty()) print_heading("Kernels only in A: " + name_list(diff.kernels_removed));
  if (!diff.kernels_added.empty()) print_heading("Kernels only in B: " + name_list(diff.kernels_added));
  print_unpaired(diff, "A", diff.only_in_a, top);
  print_unpaired(diff, "B", diff.only_in_b, top);
  print_section("Changed work sizes and arguments", {"kernel", "what", ">pairs", ">first", "in A", "in B"},
                diff.settings, top, [&](const SettingChange& change) -> std::vector<Cell> {
                  return {shortened(display_name(change.kernel), 60),
                          change.what,
                          format_count(change.launches),
                          std::to_string(change.first_launch) + in_process(diff, change.process),
                          shortened(change.a, 60),
                          shortened(change.b, 60)};
                });
  print_build_changes(diff, top);
  print_kernel_diffs(diff, top);
  print_coverage(diff, top);
}

}  // namespace clc::inspect
