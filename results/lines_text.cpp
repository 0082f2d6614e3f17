#include "results/lines_text.hpp"

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "results/report_text.hpp"

namespace clc::results {
namespace {

constexpr double kNoticeableShare = 0.0005;

std::string share_text(double share) {
  return share >= kNoticeableShare ? fmt::format("{:.1f}%", 100 * share) : "";
}

void print_listing(const ProfileRow& profile, const LineCost* costliest) {
  constexpr size_t kWidestSource = 72;
  Table table({">time", ">runs", ">operations", ">global", ">local", ">line", "", ""});
  const auto bytes = [](uint64_t count) { return count > 0 ? format_bytes(count) : ""; };
  std::string file = profile.lines.front().place.file;
  fmt::print("  in {}:\n", printable(file));
  for (const LineCost& line : profile.lines) {
    if (std::exchange(file, line.place.file) != file)
      table.add_row({"", "", "", "", "", "", {"in " + file + ":", Style::kDim}});
    std::string source = line.place.text.empty() ? "" : line.indent + line.place.text;
    for (size_t tab = 0; (tab = source.find('\t', tab)) != std::string::npos;) source.replace(tab, 1, "  ");
    if (source.size() > kWidestSource) source = fmt::format("{:.{}}...", source, kWidestSource - 3);
    const Style style = &line == costliest           ? Style::kBold
                        : line.runs.value_or(0) == 0 ? Style::kDim
                                                     : Style::kPlain;
    table.add_row({{share_text(line.share), style},
                   line.runs ? format_count(*line.runs) : "",
                   line.operations > 0 ? format_count(line.operations) : "",
                   bytes(line.global_bytes),
                   bytes(line.local_bytes),
                   std::to_string(line.place.line),
                   {"| " + source, style},
                   {remarks_on(line), line.advice.empty() ? Style::kPlain : Style::kWarning}});
  }
  table.print(stdout, 2);
}

void print_profile(const ProfileRow& profile, const Report& report) {
  constexpr size_t kMostLoopsShown = 12;
  const std::string launches =
      profile.launches > 1
          ? fmt::format("{} from launch {} on", count_of(profile.launches, "launch"), profile.launch)
          : fmt::format("launch {} at {}", profile.launch, size_text(profile));
  fmt::print("\n{}\n",
             styled(printable(fmt::format("{}{}, {}: {}", kernel_on_device(profile, report),
                                          profile.version == "captured" ? "" : ", " + profile.version,
                                          launches, format_duration(profile.time_ns))),
                    Style::kBold));
  const std::vector<const LineCost*> order = by_cost(profile);
  if (!order.empty())
    fmt::print("  The most expensive line is {}, with about {:.0f}% of the time: {}\n", order[0]->place.line,
               100 * order[0]->share, printable(order[0]->place.text));
  fmt::print("  {}\n", printable(profile.conclusion));
  if (!profile.lines.empty()) print_listing(profile, order.empty() ? nullptr : order[0]);
  std::vector<LoopCost> loops = profile.loops;
  std::erase_if(loops, [](const LoopCost& each) { return each.entries == 0; });
  std::ranges::stable_sort(loops, std::greater(), &LoopCost::share);
  for (const LoopCost& loop : std::span(loops).first(std::min(loops.size(), kMostLoopsShown)))
    fmt::print("  the loop at line {}: {}\n", loop.place.line, loop_text(loop));
  if (loops.size() > kMostLoopsShown)
    fmt::print("  and {} more; --json lists them all\n", loops.size() - kMostLoopsShown);
}

}  // namespace

std::vector<const LineCost*> by_cost(const KernelCosts& kernel) {
  std::vector<const LineCost*> order;
  for (const LineCost& line : kernel.lines) {
    if (line.runs) order.push_back(&line);
  }
  std::ranges::stable_sort(order, std::greater(), &LineCost::share);
  return order;
}

std::string remarks_on(const LineCost& line) {
  std::vector<std::string> parts = line.advice;
  for (const auto& [name, calls] : line.functions)
    parts.push_back(fmt::format("{} x {}", format_count(calls), name));
  return join(parts, ", ");
}

std::string loop_text(const LoopCost& loop) {
  return fmt::format(
      "{} of {:.4g} iterations on average, {} in all; {}, {} of global memory, and about {:.0f}% of the time",
      count_of(loop.entries, "run"), static_cast<double>(loop.rounds) / std::max<uint64_t>(loop.entries, 1),
      format_count(loop.rounds), count_of(loop.operations, "operation"), format_bytes(loop.global_bytes),
      100 * loop.share);
}

std::string width_text(const KernelCosts& kernel) {
  return fmt::format("Advice assumes warps of {} work-items, {}.", kernel.warp_width,
                     kernel.is_width_told ? "as on this device"
                                          : "as on most GPUs, since this device reports no warp width");
}

void print_profiles(const Report& report) {
  for (const ProfileRow& profile : report.profiles) print_profile(profile, report);
  if (report.profiles.empty()) return;
  fmt::print(
      "\nCounts are exact, for the source as written. Shares of the time are estimates, based on what each "
      "kind of\n"
      "operation costs on this device. {}\n",
      width_text(report.profiles.back()));
}

}  // namespace clc::results
