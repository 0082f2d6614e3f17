#pragma once

#include "replay/worker/programs.hpp"
#include "replay/worker/sanitizer/device_macros.hpp"

namespace clc::replay {

struct ProbedProgram {
  probe::Probed probed;
  std::vector<SourceLine> files;  // of each unit, for a site that names none
  cl_program handle = nullptr;
};

// Rewrites and builds kernels with probes, each once.
class ProbedPrograms {
 public:
  ProbedPrograms(const Device& device, Programs& programs) : device_(device), programs_(programs) {}

  // Fills in the request's units and kernel. Throws Refusal. `anew` resets program-scope variables.
  const ProbedProgram& get(const BuildOrder& order, probe::Request request, bool anew);
  // Likewise, without the build. Either result lasts until the next call.
  const probe::Probed& rewritten(const BuildOrder& order, probe::Request request) {
    return entry_for(order, std::move(request)).program.probed;
  }

 private:
  struct Entry {
    ProbedProgram program;
    std::vector<std::string> options;  // of each unit, and then of the link
    std::string identity;
  };

  Entry& entry_for(const BuildOrder& order, probe::Request request);
  Entry rewrite(const BuildOrder& order, probe::Request request);
  ProgramHandle build(const Entry& entry) const;

  const Device& device_;
  Programs& programs_;
  DeviceMacros macros_{device_};
  std::map<std::string, std::set<uint64_t>> ever_unwritten_;  // arguments, by kernel
  std::map<std::string, std::variant<Entry, Refusal>> entries_;
  std::map<std::string, std::variant<ProgramHandle, Refusal>> builds_;  // several requests may give one text
};

}  // namespace clc::replay
