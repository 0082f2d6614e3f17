#include "results/finding.hpp"

#include <algorithm>

#include "common/base/fmt.hpp"
#include "common/base/text.hpp"

namespace clc::results {

std::string SourceLine::brief() const {
  return is_stored ? fmt::format("line {}", line) : fmt::format("{}:{}", file, line);
}

std::string Finding::brief() const {
  return fmt::format("{} at {}: {}", name_of(kind), place.brief(), message);
}

size_t merge_finding(std::vector<Finding>& findings, const Finding& finding) {
  const auto identity = [](const Finding& each) {
    const uint64_t other_line = each.kind == FindingKind::kRace ? each.other.value().line : 0;
    // A variable that nothing wrote is one fault, wherever it is read.
    const uint64_t line = each.kind == FindingKind::kUninitialized ? 0 : each.place.line;
    return std::tuple(each.kind, each.host.has_value(), line, other_line,
                      std::tie(each.place.file, each.variable, each.kernel));
  };
  // Those from the host's calls alone have been gathered already.
  const auto same = finding.host && finding.stray_address == 0
                        ? findings.end()
                        : std::ranges::find(findings, identity(finding), identity);
  const size_t index = same - findings.begin();
  if (same == findings.end()) {
    findings.push_back(finding);
  } else if (same->device_index == finding.device_index) {
    same->count += finding.count;
    same->is_between_stores &= finding.is_between_stores;
    if (std::tie(same->process, same->launch) != std::tie(finding.process, finding.launch))
      same->launches += finding.launches;
  }
  return index;
}

std::string Unchecked::text() const {
  return fmt::format("{} of {} not checked: {}", count_of(launches, "launch"), display_name(kernel), reason);
}

void merge_unchecked(std::vector<Unchecked>& all, const Unchecked& more) {
  const auto same = std::ranges::find_if(
      all, [&](const Unchecked& each) { return each.kernel == more.kernel && each.reason == more.reason; });
  same != all.end() ? void(same->launches += more.launches) : all.push_back(more);
}

}  // namespace clc::results
