#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#if __has_include(<CLI/ExtraValidators.hpp>)
#include <CLI/ExtraValidators.hpp>
#endif

#include "common/base/error.hpp"
#include "common/base/installation.hpp"
#include "common/base/sweeper.hpp"
#include "common/base/text.hpp"

namespace clc {

// As it was typed, even if parsing failed later; empty if it was not.
inline std::string typed_value(const CLI::App& app, const std::string& option) {
  const std::vector<std::string>& values = app.get_option(option)->results();
  return values.empty() ? "" : values.back();
}

// Returns what is wrong with the arguments, for a caller that must act before it throws that. Null if nothing
// is. --help and --version end the tool as usual.
inline std::exception_ptr parse_deferring_error(CLI::App& app, int count, char** words) {
  try {
    app.parse(count, words);
    return nullptr;
  } catch (const CLI::Success&) {
    throw;
  } catch (const std::exception&) {
    return std::current_exception();
  }
}

// What every tool's main does: --help, --version, and one line with `error_status` for any failure.
// `run` parses the arguments with `app`, does the work and returns the exit status.
template <typename Run>
int run_tool(CLI::App& app, int error_status, Run run) {
  sweep_before_dying();
  try {
    app.set_version_flag("--version", fmt::format("{} {}", app.get_name(), version()));
    const int status = run();
    if (std::fflush(stdout) != 0) fail_errno("cannot write the result");
    return status;
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    fmt::print(stderr, "{0}: {1} (see {0} --help)\n", app.get_name(), printable(error.what()));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", app.get_name(), printable(error.what()));
  }
  return error_status;
}

}  // namespace clc
