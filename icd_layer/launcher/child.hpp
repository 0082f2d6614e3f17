#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/base/file.hpp"

namespace clc::launcher {

using Variables = std::map<std::string, std::string>;

// Searches PATH as a shell would. Throws std::system_error with the errno that exec would give.
fs::path find_program(const std::string& name);

struct Ending {
  int status = 0;  // as a shell reports it: 128 + N for signal N
  int signal = 0;
};

// Runs a program with our streams, and passes on the signals that reach us and not it.
// Throws std::system_error if it cannot be started.
Ending run_in_foreground(const fs::path& program, const std::vector<std::string>& command,
                         const Variables& variables);

struct Output {
  Ending ending;
  std::string text;  // stdout and stderr
};

Output run_for_output(const std::vector<std::string>& command, const Variables& variables);

}  // namespace clc::launcher
