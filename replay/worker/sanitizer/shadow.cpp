#include "replay/worker/sanitizer/shadow.hpp"

#include <numeric>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

constexpr uint64_t kShadowPerByte = 4;
// Less is not worth a second pass, and more is not worth its pages.
constexpr uint64_t kLeastBudget = 16 << 20;
constexpr uint64_t kMostBudget = uint64_t{2} << 30;
constexpr uint64_t kMostPasses = 1024;

}  // namespace

Shadow::Shadow(const Device& device, const probe::Probed& probed, const Reach& reach,
               const UnwrittenBytes& unwritten, uint64_t groups)
    : ProbeMemory(device, probed, reach),
      groups_(groups),
      group_words_(probed.needs_group_words ? CLC_GROUP_WORDS + probed.counted_barriers : 0) {
  gather_blocks(probed, unwritten);

  uint64_t resident = 0;
  for (const Block& block : blocks_)
    (block.is_local ? reachable_bytes_ : resident) +=
        (block.stretch.end - block.stretch.begin) * (block.is_local ? groups : 1);
  reachable_bytes_ += resident;
  const auto whole = device.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  const uint64_t budget = std::min<uint64_t>(
      {std::clamp(kShadowPerByte * reachable_bytes_, kLeastBudget, kMostBudget),
       device.get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), (whole - std::min(whole, resident)) / 2});
  while ((size_ = lay_out(passes_)) > budget) {
    if (++passes_ > kMostPasses)
      cannot_run_here("the device has no room for {} of shadow memory", format_bytes(size_));
  }
  allocate_shadow(size_);
}

void Shadow::gather_blocks(const probe::Probed& probed, const UnwrittenBytes& unwritten) {
  std::vector<size_t> order(regions_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t number) {
    return std::pair(regions_[number].stretch.allocation, regions_[number].stretch.begin);
  });
  for (const size_t number : order) {
    const probe::Region& layout =
        probed.regions[number < first_allocation_ ? number : size_t{CLC_UNTRACED_REGION}];
    const Stretch& stretch = regions_[number].stretch;
    if (stretch.end == 0 ||
        (stretch.allocation == 0 && layout.space != CLC_LOCAL && layout.space != CLC_GLOBAL))
      continue;
    if (blocks_.empty() || stretch.allocation == 0 ||
        blocks_.back().stretch.allocation != stretch.allocation ||
        blocks_.back().stretch.end <= stretch.begin)
      blocks_.push_back(
          {stretch, layout.space == CLC_LOCAL, layout.shift, layout.cell_words, layout.has_marks});
    blocks_.back().stretch.end = std::max(blocks_.back().stretch.end, stretch.end);
    blocks_.back().regions.push_back(number);
  }
  for (Block& block : blocks_) {
    block.unwritten = unwritten.within(block.stretch);
    block.has_marks &= block.is_local || !block.unwritten.empty();
  }
}

uint64_t Shadow::lay_out(uint64_t passes) {
  uint64_t size = kAlignment + groups_ * group_words_ * sizeof(cl_uint);
  const auto take = [&](uint64_t bytes) {
    size = share(size, kAlignment) * kAlignment;
    return std::exchange(size, size + bytes);
  };
  for (Block& block : blocks_) {
    const uint64_t watched =
        block.is_local ? block.granules() * share(groups_, passes) : share(block.granules(), passes);
    block.cells = take(watched * block.cell_words * sizeof(cl_uint));
    if (block.has_marks)
      block.marks = take((block.is_local ? watched : block.granules()) * sizeof(cl_ushort));
  }
  return take(0);
}

std::vector<clc_row> Shadow::rows_for(uint64_t pass) const {
  std::vector<clc_row> all = rows();
  for (const Block& block : blocks_) {
    for (const size_t number : block.regions) {
      const uint64_t ahead = (regions_[number].stretch.begin - block.stretch.begin) >> block.shift;
      clc_row& row = all[number];
      row.cells = block.cells;
      row.cell_count = block.is_local         ? block.granules()
                       : block.cell_words > 0 ? share(block.granules(), passes_)
                                              : 0;
      row.first_cell = pass * row.cell_count - ahead;
      row.marks = block.has_marks ? block.marks + ahead * sizeof(cl_ushort) : 0;
    }
  }
  return all;
}

void Shadow::begin_pass(uint64_t pass, cl_kernel kernel) {
  fill_shadow(0, size_, 0);
  for (const Block& block : blocks_) {
    if (block.has_marks && block.is_local)
      fill_shadow(block.marks, block.granules() * share(groups_, passes_) * sizeof(cl_ushort),
                  CLC_NEVER_WRITTEN);
    if (!block.has_marks || block.unwritten.empty()) continue;
    std::vector<cl_ushort> marks(block.granules());
    for (const Stretch& each : block.unwritten) {
      const uint64_t first = share(each.begin - block.stretch.begin, 1U << block.shift);
      const uint64_t end = (each.end - block.stretch.begin) >> block.shift;
      std::fill(marks.begin() + first, marks.begin() + std::max(first, end), CLC_NEVER_WRITTEN);
    }
    check(clEnqueueWriteBuffer(device_.queue.get(), shadow_.get(), CL_TRUE, block.marks,
                               marks.size() * sizeof marks[0], marks.data(), 0, nullptr, nullptr),
          "write shadow memory");
  }
  const uint64_t window = share(groups_, passes_);
  hand_to(kernel,
          {kAlignment, static_cast<cl_uint>(group_words_ > 0 ? groups_ : 0),
           static_cast<cl_uint>(pass * window), static_cast<cl_uint>(window)},
          rows_for(pass));
}

void Shadow::update(UnwrittenBytes& unwritten) const {
  // Past so many, as with a field that no element of an array has set, all counts as written.
  constexpr size_t kMostStretches = 1 << 16;
  for (const Block& block : blocks_) {
    if (block.stretch.allocation == 0) continue;
    unwritten.write(block.stretch);
    std::vector<cl_ushort> marks(block.has_marks ? block.granules() : 0);
    if (marks.empty()) continue;
    read_shadow(block.marks, std::as_writable_bytes(std::span(marks)));
    std::vector<Stretch> left;
    for (uint64_t at = 0; at < marks.size() && left.size() <= kMostStretches; ++at) {
      if (marks[at] == 0) continue;
      const uint64_t begin = block.stretch.begin + (at << block.shift);
      if (at == 0 || marks[at - 1] == 0) left.push_back({block.stretch.allocation, begin});
      left.back().end = std::min(begin + (1U << block.shift), block.stretch.end);
    }
    if (left.size() > kMostStretches) continue;
    for (const Stretch& each : left) unwritten.add(each);
  }
}

}  // namespace clc::replay
