#include "common/opencl/quirks.hpp"

namespace clc {
namespace {

struct QuirkRow {
  std::string_view platform;      // how its name begins
  std::string_view version_part;  // empty for every version
  bool Quirks::*quirk;
};

constexpr QuirkRow kQuirkTable[] = {
    {"Oclgrind", "", &Quirks::is_simulator},
    {"Oclgrind", "", &Quirks::prints_faults},
    {"Oclgrind", "", &Quirks::drops_late_callbacks},
    {"Oclgrind", "", &Quirks::is_single_threaded},
    {"Intel(R) OpenCL Graphics", "", &Quirks::queries_wait_for_device},
    {"Intel(R) OpenCL HD Graphics", "", &Quirks::queries_wait_for_device},
    {"AMD Accelerated Parallel Processing", "", &Quirks::queue_release_waits},
    {"clvk", "", &Quirks::may_time_whole_batches},
    {"Portable Computing Language", "", &Quirks::compiles_at_first_launch},
    {"Portable Computing Language", "", &Quirks::runs_groups_in_turn},
    {"Intel(R) OpenCL", "", &Quirks::runs_groups_in_turn},
    {"Portable Computing Language", "PoCL 3.", &Quirks::rereads_recorded_arguments},
    {"Portable Computing Language", "", &Quirks::strips_option_quotes},
    {"Portable Computing Language", "PoCL 3.", &Quirks::option_quotes_leave_spaces},
    {"Portable Computing Language", "", &Quirks::has_no_escape_for_quotes},
    {"Oclgrind", "", &Quirks::strips_option_quotes},
    {"Oclgrind", "", &Quirks::unescapes_spaces},
    {"Oclgrind", "", &Quirks::has_no_escape_for_quotes},
    {"Intel(R) OpenCL", "", &Quirks::strips_option_quotes},
    {"Intel(R) OpenCL", "", &Quirks::unescapes_spaces},
    {"Intel(R) OpenCL", "", &Quirks::unescapes_backslashes_and_apostrophes},
};

}  // namespace

Quirks quirks_of(std::string_view platform, std::string_view platform_version) {
  Quirks quirks;
  for (const QuirkRow& row : kQuirkTable) {
    if (platform.starts_with(row.platform) &&
        platform_version.find(row.version_part) != std::string_view::npos) {
      quirks.*row.quirk = true;
    }
  }
  return quirks;
}

}  // namespace clc
