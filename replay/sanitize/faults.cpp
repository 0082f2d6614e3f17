#include "replay/sanitize/faults.hpp"

#include "common/base/hash.hpp"
#include "host/faults/faults.hpp"

namespace clc::replay {
namespace {

// A launch that takes the worker with it is tried in a safer way, and then passed over.
Sanitizing run_probes(Replayer& replayer, const Workload& workload, const Variant& variant,
                      const Target& device, Probe job) {
  constexpr size_t kMostDeaths = 8;
  const Experiment experiment = with_probes(variant, device);
  const std::vector<LaunchRef> launches = workload.launches();
  std::string reason;
  Sanitizing found;
  for (size_t deaths = 0; job.last_launch >= workload.first; ++deaths) {
    Observation seen = replayer.run(workload, experiment, job, device);
    if (seen.sanitizing) {
      found = std::move(*seen.sanitizing);
      break;
    }
    const uint64_t launch = seen.evidence.fatal_launch().value_or(workload.first);
    std::erase_if(seen.evidence.caveats,
                  [](const Caveat& each) { return std::holds_alternative<InLaunch>(each); });
    reason = seen.evidence.reason();
    if (seen.culprit == Probe::kProbedRun && deaths < kMostDeaths) {
      const auto known = std::ranges::find(job.fatal, launch, &Probe::Fatal::launch);
      ++(known != job.fatal.end()
             ? *known
             : job.fatal.emplace_back(Probe::Fatal{launch, "when instrumented: " + reason}))
            .times;
    } else if (launch <= workload.first || launch > job.last_launch) {
      break;
    } else {
      job.last_launch = launch - 1;
      reason = fmt::format("the chain ends in launch {}: {}", launch, reason);
    }
  }
  uint64_t reached = found.row.checked;
  for (const Unchecked& each : found.row.unchecked) reached += each.launches;
  for (size_t index = reached; index < launches.size(); ++index)
    merge_unchecked(found.row.unchecked,
                    {kernel_id(launches[index]).first, reason.empty() ? "the chain stops before it" : reason,
                     launches[index].launch->number});
  return found;
}

std::vector<Stretch> unwritten_before(Replayer& replayer, const Workload& workload) {
  const format::Process& process = *workload.process;
  std::vector<Stretch> stretches = replayer.write_history(process).before(workload);
  if (workload.is_chain || !process.info.poisoned || workload.first_launch().snapshot == nullptr)
    return stretches;
  // The pattern also shows what launches that were not checked have left.
  for (const RegionSpan& span : replayer.unwritten_inputs(workload.front())) {
    const format::Memory& view =
        process.memory.at(workload.first_launch().snapshot->inputs.regions.at(span.region).memory());
    stretches.push_back({view.allocation, view.offset + span.offset, view.offset + span.end()});
  }
  return stretches;
}

}  // namespace

const Sanitizing& find_faults(Replayer& replayer, const Workload& workload, const Variant& variant,
                              FaultSearch search) {
  const Target& device = search.device != nullptr ? *search.device : replayer.target;
  const Hash source = variant.new_source ? hash128(bytes_of(replayer.request.source.text)) : Hash();
  const std::string key = fmt::format("{} {} {} {} {}", workload.is_chain, workload.last, device.index,
                                      search.only_bounds, source.hex());
  auto& known = replayer.sanitized[{&workload.first_launch(), key}];
  if (const auto same = std::ranges::find(known, variant, &Replayer::Sanitized::first); same != known.end())
    return same->second;

  Probe job{.only_bounds = search.only_bounds,
            .traces_nonfinite = !search.only_bounds && variant == replayer.request.change &&
                                replayer.request.find<Sanitize>() != nullptr};
  if (!search.only_bounds && replayer.request.given.inputs.empty())
    job.unwritten = unwritten_before(replayer, workload);

  Sanitizing found = run_probes(replayer, workload, variant, device, std::move(job));
  if (!workload.is_chain && found.row.checked > 0 && !search.only_bounds && variant == Variant() &&
      !replayer.request.given.has_other_inputs)
    replayer.write_history(*workload.process).learn(workload.first_launch(), found.unwritten);
  found.unwritten = {};
  for (Finding& finding : found.findings) {
    finding.device_index = device.index;
    host::blame_the_host(*workload.process, finding);
    finding.allowed_by = replayer.request.rules.allowing(finding.kind, finding.kernel, finding.variable);
  }
  return known.emplace_back(variant, std::move(found)).second;
}

std::vector<Finding> faults_beyond(const Sanitizing& own, const Sanitizing& other) {
  std::vector<Finding> left = own.faults();
  std::vector<Finding> counterparts = other.findings;
  const auto pair_off = [&](const auto& key) {
    std::erase_if(left, [&](const Finding& each) {
      const auto found = std::ranges::find(counterparts, key(each), key);
      return found != counterparts.end() && (counterparts.erase(found), true);
    });
  };
  const auto lines = [](const Finding& each) {
    return each.place.text + (each.kind == FindingKind::kRace ? each.other.value().text : "");
  };
  pair_off(
      [&](const Finding& each) { return std::tuple(each.kind, each.kernel, each.variable, lines(each)); });
  pair_off([&](const Finding& each) { return std::tuple(each.kind, each.kernel, each.variable); });
  // The variable may have another name now.
  pair_off(
      [&](const Finding& each) { return std::tuple(each.kind, each.kernel, each.place.line, each.count); });
  return left;
}

}  // namespace clc::replay
