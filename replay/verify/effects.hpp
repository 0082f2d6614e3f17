#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Which kernels leave a mark on what the plan checks. For any other, a kernel that does nothing would pass.
class Effects {
 public:
  explicit Effects(Survey& survey) : survey_(survey) {}
  bool shows(const KernelId& kernel);

 private:
  bool shows_in(const Workload& chain, const KernelId& kernel) const;

  Survey& survey_;
  std::map<KernelId, bool> known_;
};

// The macros that `added` defines and that no program reads which the plan changes.
std::set<std::string> macros_unread_by(const Plan& plan, const std::string& added);

// Whether the request's edit is only a source, in which all that this launch's kernel uses reads as it did.
bool leaves_as_captured(const Replayer& replayer, LaunchRef launch);

}  // namespace clc::replay
