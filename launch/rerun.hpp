#pragma once

#include "format/read/capture.hpp"
#include "launch/rules.hpp"

// The parts of commands that the tools suggest.
namespace clc {

using Words = std::vector<std::string>;

// The application and its arguments; without the launcher's record, those of `process` or the first. Empty if
// the capture does not tell.
Words application_of(const format::Capture& capture, const format::Process* process = nullptr);

// The usual way to start so many ranks of that kind of job. Empty for one, or outside a job.
Words usual_starter(const std::string& job, int ranks);

// Beside the capture, as in "water-crash", or "water-crash-2" if that exists.
std::string unused_folder(const format::Capture& capture, const std::string& suffix);

// The shell command that captures the application again: started as it was, from its folder, and with the
// capture's own changes. `flags` hold -o and choose launches; `changes` outrank the capture's. Empty if the
// application is not known.
std::string rerun_command(const format::Capture& capture, const Words& flags, const Words& changes = {},
                          const format::Process* process = nullptr);

// The flags that give these rules to clreplay or clinspect.
Words equality_flags(const Rules& rules);

// False for a pipe, and for a name such as /dev/stdin, which means something else to each process.
bool can_be_read_again(const fs::path& file);

}  // namespace clc
