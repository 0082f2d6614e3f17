#include "common/base/text.hpp"
#include "replay/explain/suspects.hpp"

namespace clc::replay {
namespace {

using Size = std::vector<uint64_t>;

// The largest divisor of each extent in turn, within `items` in all.
Size group_within(const Size& global, const DeviceInfo& device, uint64_t items) {
  Size local;
  for (size_t axis = 0; axis < global.size(); ++axis) {
    uint64_t extent = std::max<uint64_t>(std::min({items, global[axis], device.max_item_sizes.at(axis)}), 1);
    while (global[axis] % extent != 0) --extent;
    local.push_back(extent);
    items /= extent;
  }
  return local;
}

std::vector<Size> sizes_to_try(const Size& global, const DeviceInfo& device) {
  std::vector<Size> sizes;
  for (uint64_t items = 1; items <= device.max_group_size; items *= 2) {
    if (Size size = group_within(global, device, items); sizes.empty() || size != sizes.back())
      sizes.push_back(std::move(size));
  }
  return sizes;
}

}  // namespace

Suspicion suspect_work_group_size(Inquiry& inquiry) {
  const Variant& tried = inquiry.replayer.request.change;
  const format::Site& site = *inquiry.captured.launch.site;
  const bool driver_chose = tried.driver_picks_local || (site.local.empty() && tried.local.empty());
  if (!driver_chose || inquiry.workload.is_chain || inquiry.failure.ended_in_build() ||
      inquiry.failure.status() == Status::kTimeout)
    return std::nullopt;
  // With the optimiser off, since a vectoriser's fault may follow the size too.
  const bool can_rebuild = !inquiry.has_binary();
  const auto in_groups_of = [&](const Size& local) {
    Experiment experiment = inquiry.as_failed();
    Variant& variant = experiment.variant;
    variant.local = local;
    variant.driver_picks_local = false;
    if (can_rebuild) variant.options += " -cl-opt-disable";
    return experiment;
  };
  const std::vector<Size> sizes =
      sizes_to_try(tried.global.empty() ? site.global : tried.global, inquiry.replayer.target.info);
  const SavedRun singly = inquiry.save(in_groups_of(sizes.at(0)));
  // Each size may take a build, so a small one and the largest stand for all until one differs.
  std::vector<Size> probes{sizes[std::min<size_t>(2, sizes.size() - 1)], sizes[sizes.size() * 2 / 3],
                           sizes.back()};
  const auto other = std::ranges::find_if(probes, [&](const Size& size) {
    const Evidence evidence = inquiry.hold_against(singly, in_groups_of(size));
    return (evidence.status() == Status::kMismatch || evidence.was_aborted()) &&
           inquiry.is_all_among(evidence, "depends on the work-group size");
  });
  if (other == probes.end()) {
    if (singly.evidence.ran) inquiry.ruled_out.emplace_back("the work-group size");
    return std::nullopt;
  }
  std::string evidence = fmt::format(
      "the driver chose the size, and the result with work-groups of {} differs from that with {}",
      format_work_size(*other), format_work_size(sizes[0]));
  const auto passing = std::find_if(sizes.rbegin(), sizes.rend(), [&](const Size& size) {
    Experiment experiment = in_groups_of(size);
    experiment.variant.options = tried.options;
    return inquiry.is_cured(experiment, Cure::kHere);
  });
  if (passing != sizes.rend()) evidence += "; it passes with --local " + format_work_size(*passing);
  return Explanation{Cause::kWorkGroupSize, evidence,
                     "have the application give a local size, or make the kernel's result independent of it"};
}

}  // namespace clc::replay
