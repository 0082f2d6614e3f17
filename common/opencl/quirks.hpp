#pragma once

#include <string_view>

namespace clc {

// What a driver does that no query reveals. No other code tests a driver's name.
struct Quirks {
  // It interprets kernels: slowly, and with no cache.
  bool is_simulator = false;
  // It reports bad accesses on stderr, in Oclgrind's words, and the launch still succeeds.
  bool prints_faults = false;
  // It calls back only as it runs a command, so a callback that is set afterwards never comes.
  bool drops_late_callbacks = false;
  // Not even a query may come from a second thread.
  bool is_single_threaded = false;
  // Asking about a command that has ended can wait for all that was submitted, and does so only now and then.
  bool queries_wait_for_device = false;
  // The last release of a queue waits for its commands.
  bool queue_release_waits = false;
  // Without device timers, each command gets the times of the whole batch that it was submitted in.
  bool may_time_whole_batches = false;
  // It generates a kernel's code at the first launch.
  bool compiles_at_first_launch = false;
  // On a CPU, one thread runs a work-group, and with a hint of a vector type, one work-item after another.
  bool runs_groups_in_turn = false;
  // Against the specification, a command buffer reads its kernels' arguments at each enqueue.
  bool rereads_recorded_arguments = false;
  // In build options, double quotes only hold a word together, and never reach a macro.
  bool strips_option_quotes = false;
  // They also leave a space where they stood.
  bool option_quotes_leave_spaces = false;
  // What a backslash escapes in build options. Other drivers are taken to know only \".
  bool unescapes_spaces = false;
  bool unescapes_backslashes_and_apostrophes = false;
  bool has_no_escape_for_quotes = false;
};

// By CL_PLATFORM_NAME and CL_PLATFORM_VERSION.
Quirks quirks_of(std::string_view platform, std::string_view platform_version);

}  // namespace clc
