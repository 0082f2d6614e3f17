#include "replay/worker/values/note_taking.hpp"

#include <set>

#include "replay/worker/sanitizer/probed_kernel.hpp"
#include "replay/worker/values/trail_memory.hpp"

namespace clc::replay {
namespace {

constexpr uint32_t kTrailWords = 1 << 20;
// If a trail is full, loops keep fewer of their rounds.
constexpr std::array<uint32_t, 4> kFewerRounds{4096, 128, 8, 1};

const MemoryRange& range_named(const CapturedLaunch& launch, const std::string& name) {
  const auto range = std::ranges::find(launch.ranges, name, &MemoryRange::name);
  if (range == launch.ranges.end() || !range->argument)
    cannot_run_here("{} is not the memory of an argument", name);
  return *range;
}

uint64_t pixel_address(const format::Memory& image, uint64_t offset) {
  const uint64_t pitch = std::max<uint64_t>(image.row_pitch, image.width * image.pixel_size);
  const uint64_t row = offset / pitch;
  const uint64_t height = image.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? image.layers : image.height;
  return offset % pitch / image.pixel_size + (row % height << CLC_COORDINATE_BITS) +
         (row / height << (64 - CLC_DEPTH_BITS));
}

Spot resolved(Spot spot, const CapturedLaunch& launch, const std::vector<probe::Note>& notes) {
  if (spot.argument.empty()) return spot;
  const MemoryRange& range = range_named(launch, spot.argument);
  if (launch.arguments[range.argument.value()].kind == TypedArgument::Kind::kImage)
    return {.offset = pixel_address(*range.memory, spot.offset)};
  const auto memory = std::ranges::find_if(notes, [&](const probe::Note& each) {
    return each.kind == probe::NoteKind::kMemory && each.parameter == range.argument;
  });
  if (memory == notes.end()) cannot_run_here("its parameter {} has no name", spot.argument);
  return {.memory = static_cast<uint32_t>(memory - notes.begin()), .offset = spot.offset, .size = spot.size};
}

class TrailTaker {
 public:
  TrailTaker(Execution& execution, const Reach& reach, const TakeNotes& job)
      : job_(job),
        built_(execution, reach, UnwrittenBytes(),
               job.only_stores ? probe::Scope::kStores : probe::Scope::kValues),
        trail_{.launch = captured_.launch.number,
               .kernel = captured_.kernel.name,
               .notes = built_.program.probed.notes,
               .files = built_.program.files,
               .extents = std::vector<uint64_t>(captured_.arguments.size()),
               .work_item = job.work_item,
               .kept_rounds = job.kept_rounds} {
    for (const auto& [index, memory] : reach.arguments) trail_.extents[index] = memory.size() - memory.lead;
    if (job.watched) trail_.watched = resolved(*job.watched, captured_, trail_.notes);
    if ((job.watched || job.seeks_nonfinite) && items_in(built_.launch.global) >= UINT32_MAX)
      cannot_run_here("it has more work-items than the instrumentation can number");
  }

  Trail take(const Rewind& rewind) && {
    clc_trail head = run(rewind);
    for (const uint32_t rounds : kFewerRounds) {
      if (head.is_full == 0 || rounds >= trail_.kept_rounds) continue;
      trail_.kept_rounds = rounds;
      head = run(rewind);
    }
    trail_.is_cut = head.is_full != 0;
    trail_.group = head.group;
    trail_.local.assign(head.local_size, head.local_size + built_.launch.global.size());
    const size_t notes = trail_.notes.size();
    trail_.entries = read_words(notes, std::min(head.used, kTrailWords));
    std::vector<cl_uint> writers;
    for (uint32_t back = 1; back <= std::min<uint32_t>(head.writer_count, CLC_WRITERS); ++back)
      writers.push_back(head.writers[(head.writer_count - back) % CLC_WRITERS]);
    trail_.writers = work_items_of(writers);
    trail_.makers = work_items_of(read_words(0, notes));
    return std::move(trail_);
  }

 private:
  clc_trail run(const Rewind& rewind) {
    const Spot watched = trail_.watched.value_or(Spot());
    const bool follows = !job_.work_item.empty();
    clc_trail head{
        .watched_offset = watched.offset,
        .watched_size = watched.size,
        .watched_group = watched.group,
        .watched_memory = watched.memory,
        .watched_barriers = watched.barriers,
        .modes = static_cast<uint>((follows ? CLC_FOLLOWS : 0) | (trail_.watched ? CLC_WATCHES : 0) |
                                   (job_.seeks_nonfinite ? CLC_SEEKS : 0)),
        .capacity = follows ? kTrailWords : 0,
        .kept_rounds = trail_.kept_rounds};
    std::ranges::copy(job_.work_item, head.followed);
    give_trail(built_.session.device, built_.kernel, head, trail_.notes.size());
    rewind();
    built_.run();
    read(0, std::as_writable_bytes(std::span(&head, 1)));
    return head;
  }

  void read(size_t offset, std::span<std::byte> into) const {
    built_.kernel.read_probe_memory(built_.session.device, offset, into);
  }

  std::vector<cl_uint> read_words(size_t first, size_t count) const {
    std::vector<cl_uint> words(count);
    read(sizeof(clc_trail) + first * sizeof(cl_uint), std::as_writable_bytes(std::span(words)));
    return words;
  }

  // Each once.
  std::vector<WorkSize> work_items_of(const std::vector<cl_uint>& linear_ids) const {
    const WorkSize& offset = captured_.launch.site->offset;
    std::set<cl_uint> seen{UINT32_MAX};
    std::vector<WorkSize> ids;
    for (cl_uint rest : linear_ids) {
      if (!seen.insert(rest).second) continue;
      WorkSize& id = ids.emplace_back();
      for (const uint64_t size : built_.launch.global) {
        id.push_back((offset.empty() ? 0 : offset[id.size()]) + rest % size);
        rest /= size;
      }
    }
    return ids;
  }

  const TakeNotes& job_;
  ProbedKernel built_;
  const CapturedLaunch& captured_ = built_.launch.captured;
  Trail trail_;
};

void run_plain(ReadyLaunch& plain, DeviceMemory& memory, const Rewind& rewind) {
  rewind();
  plain.set_arguments();
  memory.forget_contents();
  plain.run();
}

// The device holds the result with notes. The host takes a copy only if the two differ at all.
bool changes_result(Execution& execution, ReadyLaunch& plain, const Reach& reach, const Rewind& rewind,
                    const TakeNotes& job) {
  DeviceMemory& memory = execution.session.memory;
  const auto hashes = [&] {
    std::vector<std::vector<Hash>> all;
    for (const MemoryRange& range : plain.captured.ranges) {
      if (plain.captured.access_to(range) != Access::kReadOnly) all.push_back(memory.hash(area_of(range)));
    }
    return all;
  };
  const auto watched_bytes = [&] {
    return job.watched && !job.watched->argument.empty()
               ? std::optional(memory.read(area_of(range_named(plain.captured, job.watched->argument)),
                                           job.watched->offset, job.watched->size))
               : std::nullopt;
  };
  const auto with_notes = std::pair(hashes(), watched_bytes());
  run_plain(plain, memory, rewind);
  if (with_notes.second ? with_notes.second == watched_bytes() : with_notes.first == hashes()) return false;
  const SavedMemory without(memory, reach, true);
  trail_of(execution, reach, rewind, {});
  const bool differs = without.likeness(execution.experiment.rules) == SavedMemory::Likeness::kDifferent;
  without.restore();
  return differs;
}

}  // namespace

Trail trail_of(Execution& execution, const Reach& reach, const Rewind& rewind, const TakeNotes& job) {
  require_own_start(execution, reach.launch.captured);
  return TrailTaker(execution, reach, job).take(rewind);
}

std::vector<Trail> take_notes(Execution& execution, const TakeNotes& job) {
  DeviceMemory& memory = execution.session.memory;
  std::vector<Trail> trails;
  const auto take_launch = [&](ReadyLaunch& plain) {
    const CapturedLaunch& captured = plain.captured;
    const Reach reach(plain, memory);
    // A lone launch's memory is in the capture, and need not be held.
    const std::optional<SavedMemory> start =
        execution.workload.is_chain ? std::optional(SavedMemory(memory, reach, true)) : std::nullopt;
    const Rewind rewind = [&] { start ? start->restore() : execution.start.load(); };
    if (execution.workload.changes(kernel_id(captured.process, captured.kernel)) &&
        (job.work_item.empty() || has_work_item(plain.global, captured.launch.site->offset, job.work_item))) {
      try {
        Trail& trail = trails.emplace_back(trail_of(execution, reach, rewind, job));
        const bool may_vary = std::ranges::any_of(trail.notes, [](const probe::Note& each) {
          return each.has_address() && each.manner.involves_others;
        });
        if (job.checks_result && !may_vary)
          return void(trail.changes_result = changes_result(execution, plain, reach, rewind, job));
      } catch (const Refusal& refusal) {
        if (execution.session.device.fault() != CL_SUCCESS) throw;
        trails.push_back({captured.launch.number, captured.kernel.name, refusal.evidence.reason()});
      }
    }
    if (execution.workload.is_chain) run_plain(plain, memory, rewind);
  };
  Execution::Kernels kernels = execution.prepare(execution.experiment.variant);
  execution.run(kernels, {.in_place_of_launch = take_launch});
  return trails;
}

}  // namespace clc::replay
