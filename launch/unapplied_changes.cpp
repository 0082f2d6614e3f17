#include "launch/unapplied_changes.hpp"

#include <algorithm>
#include <set>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc {

std::vector<std::string> unapplied_changes(const format::Capture& capture) {
  const std::string refusal = fmt::format(": {} to ", format::kChangeNotApplied);
  const bool has_changes = std::ranges::any_of(
      format::kChangeFlags, [&](const char* flag) { return capture.manifest().options.contains(flag); });
  std::map<std::string, std::set<std::string>> failures;  // by change
  bool has_missed_launches = false;
  for (const auto& process : capture.processes()) {
    has_missed_launches |= process->ending == format::Ending::kStopped || !process->unrecorded.empty();
    for (const format::Notice& notice : process->notices) {
      const size_t end = notice.text.find(refusal);
      if (notice.text.starts_with("--") && end != std::string::npos &&
          !notice.text.ends_with(format::kChangeOutranked))
        failures[notice.text.substr(0, end)].insert(notice.text);
    }
  }
  std::vector<std::string> lines = capture.unmatched_changes();
  for (const auto& [change, texts] : failures) {
    lines.push_back(printable(*texts.begin()) +
                    (texts.size() > 1 ? fmt::format(" (and {} more)", texts.size() - 1) : ""));
  }
  if (has_changes && has_missed_launches)
    lines.emplace_back("launches that the capture missed may have run without the change");
  return lines;
}

}  // namespace clc
