#include "inspect/nonfinite/writer_text.hpp"

#include "common/base/text.hpp"
#include "inspect/model/names.hpp"
#include "launch/blame.hpp"
#include "launch/rerun.hpp"

namespace clc::inspect {
namespace {

std::string number_text(const NumberPlace& place) {
  return printable(
      fmt::format("{}[{}]{} = {}{}{}", place.argument, place.index, place.path, place.value,
                  place.count > 1 ? fmt::format(" and {} more", format_count(place.count - 1)) : "",
                  place.is_leftover ? " (left over in memory that nothing had written)" : ""));
}

std::string given_text(const NonfiniteWriter& writer) {
  std::vector<std::string> places;
  for (const auto* given : {&writer.nans_given, &writer.infinities_given})
    std::ranges::transform(*given, std::back_inserter(places), number_text);
  const std::string unread =
      writer.unread.empty() ? "" : printable(fmt::format(" (not read: {})", join(writer.unread, ", ")));
  if (places.empty())
    return "held no NaN and no infinity" + (unread.empty() ? ", so it arose in this kernel" : unread);
  return fmt::format("held {}{}{}", writer.nans_given.empty() ? "no NaN, but " : "", join(places, "; "),
                     unread);
}

}  // namespace

WriterText writer_text(const Capture& capture, std::string_view what, const NonfiniteWriter& writer,
                       const Rules& rules) {
  Words flags = equality_flags(rules);
  flags.emplace_back("--sanitize");
  const auto& [process, launch] = writer.launch;
  return {printable(fmt::format("first {}: launch {}{}, {}", what, launch->number,
                                capture.processes().size() > 1 ? " of " + label_of(*process) : "",
                                display_name(process->kernel_of(*launch).name))),
          number_text(writer.written),
          given_text(writer),
          writer.unseen_before > 0
              ? fmt::format("but {} before it could not be checked", count_of(writer.unseen_before, "launch"))
              : "",
          fmt::format("{} --from {}", show_command(capture, writer.launch), writer.written.index),
          replay_command(capture, *process, std::to_string(launch->number)) + " " +
              printable_command(shell_command(flags))};
}

}  // namespace clc::inspect
