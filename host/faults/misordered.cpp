#include "host/faults/conflicts.hpp"
#include "host/faults/faults.hpp"

namespace clc::host {
namespace {

// Putting a conflict into words takes far longer than finding it.
constexpr size_t kMostConflictsWorded = 1000;

std::set<uint64_t> launches_using(Subject& subject, const Allocations& allocations) {
  const Footprints none;
  UseReader reader(subject, &allocations, none);
  std::set<uint64_t> launches;
  for (CallNumber call = 1; call <= subject.process.host_calls.size(); ++call) {
    if (subject.process.host_calls[call].kind != format::HostCallKind::kCommand) continue;
    for (const Use& use : reader.uses_of(call)) {
      if (use.launch != nullptr &&
          (use.launch->snapshot != nullptr || subject.process.links.reaches.contains(use.launch->place)))
        launches.insert(use.launch->number);
    }
  }
  return launches;
}

// Equal for the conflicts of one pair of places in the application.
auto places_of(const format::Process& process, const Conflict& conflict) {
  const auto place = [&](const Party& party) {
    const format::HostCallRecord call =
        party.call != 0 ? process.host_calls[party.call] : format::HostCallRecord();
    return std::tuple(call.stack, call.function, party.launch != nullptr ? party.launch->site->kernel : 0,
                      party.argument);
  };
  return std::tuple(conflict.kind, place(conflict.own), place(conflict.other));
}

}  // namespace

void find_misordered(Subject& subject, const FootprintFinder& find, Findings& into) {
  const format::Process& process = subject.process;
  using Places = decltype(places_of(process, {}));
  std::map<Places, std::pair<Conflict, uint64_t>> firsts;
  Allocations in_doubt;
  const auto gather = [&](const Conflict& conflict) {
    if (conflict.own.launch != nullptr || conflict.other.launch != nullptr)
      in_doubt.insert(conflict.bytes.allocation);
    auto& [first, count] = firsts.try_emplace(places_of(process, conflict), conflict, 0).first->second;
    if (conflict.is_certain && !first.is_certain) std::tie(first, count) = std::pair(conflict, 0);
    count += conflict.is_certain == first.is_certain ? 1 : 0;
  };
  // Probes are run only where the arguments alone leave a doubt, which in most applications is nowhere.
  const Allocations contested = contested_allocations(subject);
  find_conflicts(subject, contested, {}, gather);
  if (const Footprints footprints =
          find && !in_doubt.empty() ? find(process, launches_using(subject, in_doubt)) : Footprints();
      !footprints.empty()) {
    firsts.clear();
    find_conflicts(subject, contested, footprints, gather);
  }

  std::vector<std::pair<Conflict, uint64_t>> conflicts;
  Allocations faulty;
  for (const auto& [places, first] : firsts) {
    conflicts.push_back(first);
    if (first.first.is_certain) faulty.insert(first.first.bytes.allocation);
  }
  // Beside a fault in the same memory, a possible one is most likely its echo.
  std::erase_if(conflicts, [&](const auto& each) {
    return !each.first.is_certain && faulty.contains(each.first.bytes.allocation);
  });
  std::ranges::sort(conflicts, {},
                    [](const auto& each) { return std::pair(!each.first.is_certain, each.first.own.call); });
  conflicts.resize(std::min(conflicts.size(), kMostConflictsWorded));
  for (const auto& [conflict, count] : conflicts) {
    Finding finding = finding_of(subject, conflict, find != nullptr);
    finding.count = count;
    into.add(std::move(finding));
  }
}

}  // namespace clc::host
