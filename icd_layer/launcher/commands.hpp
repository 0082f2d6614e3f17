#pragma once

#include "icd_layer/options/options.hpp"

// The subcommands of clcapture. Each returns the exit status, and throws Error for a failure of its own.
namespace clc::launcher {

// As clreplay has it for what was asked for and not done.
constexpr int kNotDone = 3;
// As env(1) has them.
constexpr int kLauncherFailed = 125;
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

int run_command(const Options& options, const std::vector<std::string>& command);
int env_command(const Options& options);
int trigger_command(const fs::path& folder);
int doctor_command();

// The application that doctor captures. It prints the devices, and launches a kernel on each.
int self_test_command();

}  // namespace clc::launcher
