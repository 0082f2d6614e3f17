#pragma once

#include "inspect/summary/profile.hpp"
#include "launch/blame.hpp"
#include "launch/rules.hpp"

namespace clc::inspect {

// Something that went wrong, with which the page begins.
struct Finding {  // NOLINT(bugprone-exception-escape): Json allocates as it is destroyed
  std::string title;
  std::vector<std::string> lines;
  format::LaunchRef launch;  // if it is about one
  std::string aim;           // of the command
  std::string command;
  std::string log;
  bool is_certain = true;     // else it may be what the application means to do
  std::vector<Blame> blames;  // the launches that were in flight
  size_t version = 0;         // of the source that it is about
  Json source;                // its line there
};

// Its end, failed launches and builds, and the first NaN and infinity.
std::vector<Finding> findings_in(const Capture& capture, const Profile& profile, const Rules& rules);

// Less those that a replay has given. If that `has_probed`, it has also settled what the capture leaves open.
void add_host_findings(const Capture& capture, std::span<const results::Finding> found, bool has_probed,
                       std::vector<Finding>& findings);

Json finding_json(const Finding& finding);

}  // namespace clc::inspect
