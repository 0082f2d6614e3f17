#include "common/base/fmt.hpp"
#include "inspect/commands.hpp"
#include "inspect/summary/profile.hpp"

namespace clc::inspect {

int run_summary(const SummaryOptions& options) {
  constexpr size_t kScreenful = 20;
  const Capture capture(options.folder);
  require_selected_launch(capture, options.filter);
  Profile profile = make_profile(capture, options.filter, options.by);
  sort_kernels(profile.kernels, options.sort);
  if (options.json) {
    fmt::print("{}\n", json_text(profile_json(capture, profile, options.top > 0 ? options.top : SIZE_MAX)));
  } else {
    print_profile(capture, profile, options.top > 0 ? options.top : kScreenful);
  }
  note_warnings(capture);
  for (const auto* lines : {&profile.doubts, &profile.host.unchecked, &profile.host.notes})
    std::ranges::for_each(*lines, note);
  return 0;
}

}  // namespace clc::inspect
