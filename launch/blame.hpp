#pragma once

#include "format/read/capture.hpp"

namespace clc {

// What a process that died was running, and how to go on from there.
struct Blame {
  format::LaunchRef first;  // of its unfinished launches
  std::string what;
  std::string aim;      // "to replay it"
  std::string command;  // empty if none would help
  std::vector<const format::Launch*> candidates;
  bool is_certain = false;  // its one candidate never finished
};

// Only where the capture has several.
void add_process_flag(std::vector<std::string>& command, const format::Capture& capture,
                      const format::Process& process);

// Plain "clinspect DIR", unless the folder's name could be that of one of its commands.
std::string summary_command(const fs::path& folder);

std::string replay_command(const format::Capture& capture, const format::Process& process,
                           const std::string& launches);

// For each process that died with launches in flight.
std::vector<Blame> blame_unfinished_launches(const format::Capture& capture);

}  // namespace clc
