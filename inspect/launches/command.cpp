#include "common/base/fmt.hpp"
#include "common/base/text.hpp"
#include "common/terminal/table.hpp"
#include "inspect/commands.hpp"
#include "inspect/model/launch_json.hpp"
#include "inspect/model/names.hpp"

namespace clc::inspect {
namespace {

// Prints each row as it comes, so the widths are worked out from the launch sites beforehand.
class LaunchRows {
 public:
  LaunchRows(const Capture& capture, const LaunchesOptions& options, CaptureTypes& types)
      : types_(types), with_process_(capture.processes().size() > 1), with_arguments_(options.arguments) {
    for (const Process* process : selected_processes(capture, options.filter)) {
      for_each_selected(*process, options.filter, [&](const Launch& launch) { measure(*process, launch); });
    }
    const std::string heading = row({"process", "launch", "kernel", "global", "local", "state", "enqueued",
                                     "duration", "snapshot", "arguments"});
    fmt::print("{}\n", styled(heading, Style::kBold));
  }

  void print(const Process& process, const Clocks& clocks, const Launch& launch) {
    const SiteText& site = sites_.at(launch.site);
    const std::optional<uint64_t> device_ns = clocks.device_ns(launch);
    fmt::print("{}\n",
               row({std::to_string(process.number), std::to_string(launch.number), site.kernel, site.global,
                    site.local, name_of(launch.timing.state), format_duration(launch.host_ns),
                    device_ns ? format_duration(*device_ns) : "-", snapshot_text(process, launch),
                    with_arguments_ ? printable(argument_list(types_.arguments(process, launch))) : ""}));
  }

  void explain_flags() const {
    for (const auto& [reason, count] : flagged_) note(count_of(count, "launch") + " flagged: " + reason);
  }

 private:
  struct SiteText {
    std::string kernel;
    std::string global;
    std::string local;
  };

  void measure(const Process& process, const Launch& launch) {
    const auto [place, added] = sites_.try_emplace(launch.site);
    if (!added) return;
    const SiteText& site =
        place->second = {printable(display_name(process.kernel_of(launch).name)),
                         format_work_size(launch.site->global), format_work_size(launch.site->local)};
    kernel_width_ = std::clamp<size_t>(site.kernel.size(), kernel_width_, 60);
    global_width_ = std::max(global_width_, site.global.size());
    local_width_ = std::max(local_width_, site.local.size());
  }

  std::string snapshot_text(const Process& process, const Launch& launch) {
    if (launch.snapshot == nullptr) return "no";
    const std::vector<format::Caveat> caveats = types_.caveats(process, launch);
    for (const format::Caveat& caveat : caveats) ++flagged_[caveat.reason];
    return !caveats.empty() ? "flagged" : launch.snapshot->outputs ? "yes" : "inputs";
  }

  std::string row(const std::array<std::string, 10>& cells) const {
    std::string line = with_process_ ? fmt::format("{:>7}  ", cells[0]) : "";
    line +=
        fmt::format("{:>7}  {:{}}  {:>{}}  {:>{}}  {:10}  {:>8}  {:>8}  ", cells[1], cells[2], kernel_width_,
                    cells[3], global_width_, cells[4], local_width_, cells[5], cells[6], cells[7]);
    return line + (with_arguments_ ? fmt::format("{:8}  {}", cells[8], cells[9]) : cells[8]);
  }

  CaptureTypes& types_;
  bool with_process_;
  bool with_arguments_;
  std::unordered_map<const format::Site*, SiteText> sites_;
  std::map<std::string, uint64_t> flagged_;
  size_t kernel_width_ = 6;
  size_t global_width_ = 6;
  size_t local_width_ = 5;
};

template <typename Print>
void print_launches(const Capture& capture, const Filter& filter, Print print) {
  for (const Process* process : selected_processes(capture, filter)) {
    const Clocks clocks(*process);
    for_each_selected(*process, filter, [&](const Launch& launch) { print(*process, clocks, launch); });
    for (const std::string& doubt : clocks.doubts()) note(doubt);
  }
}

}  // namespace

int run_launches(const LaunchesOptions& options) {
  const Capture capture(options.folder);
  require_selected_launch(capture, options.filter);
  note_warnings(capture);
  CaptureTypes types(capture);
  if (options.json) {
    fmt::print("{{\"launches\": [");
    const char* separator = "";
    print_launches(capture, options.filter,
                   [&](const Process& process, const Clocks& clocks, const Launch& launch) {
                     fmt::print("{}\n{}", std::exchange(separator, ","),
                                json_text(launch_json(types, clocks, process, launch), -1));
                   });
    fmt::print("\n]}}\n");
  } else {
    LaunchRows rows(capture, options, types);
    print_launches(capture, options.filter, [&](const auto&... launch) { rows.print(launch...); });
    rows.explain_flags();
  }
  return 0;
}

}  // namespace clc::inspect
