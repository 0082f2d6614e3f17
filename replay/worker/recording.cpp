#include "replay/worker/recording.hpp"

#include <fcntl.h>

#include <unordered_set>

#include "common/base/output.hpp"
#include "replay/engine/result_files.hpp"

namespace clc::replay {
namespace {

void dump_view(DeviceMemory& memory, const View& view, const fs::path& folder) {
  // An image's rows are written without their padding.
  const format::Memory& image = *view.memory;
  const uint64_t row = image.width * image.pixel_size;
  const bool padded = image.row_pitch > row && row > 0;
  write_output(folder / fmt::format("arg{}.bin", view.argument), [&](std::FILE* stream) {
    for (uint64_t at = view.begin; at < view.end; at += padded ? image.row_pitch : kBatchSize) {
      const uint64_t size = std::min(padded ? row : kBatchSize, view.end - at);
      const std::vector<std::byte> bytes = memory.read({image.allocation, at, size}, 0, size);
      if (std::fwrite(bytes.data(), 1, size, stream) != size) return;
    }
  });
}

std::vector<Hash> keep_exhibit(DeviceMemory& memory, const Area& area, const fs::path& folder,
                               size_t number) {
  if (folder.empty()) return memory.hash(area);
  std::vector<Hash> hashes;
  writing_files([&] {
    const File file(region_file(folder, number), O_WRONLY | O_CREAT | O_TRUNC);
    file.check_size_limit(area.size());
    uint64_t written = 0;
    hashes = memory.hash(area, [&](ByteView chunk, Hash) {
      file.write_at(std::exchange(written, written + chunk.size()), chunk);
    });
    write_file(hashes_file(folder, number), text_of(std::as_bytes(std::span(hashes))));
  });
  return hashes;
}

}  // namespace

void dump_arguments(DeviceMemory& memory, const CapturedLaunch& launch, const fs::path& folder) {
  if (folder.empty()) return;
  writing_files([&] {
    const fs::path own = folder / std::to_string(launch.launch.number);
    create_private_folders(own);
    for (const MemoryRange& range : launch.ranges) {
      if (range.argument) dump_view(memory, view_of(range), own);
    }
  });
}

Evidence keep(Execution& execution, const Keep& job) {
  DeviceMemory& memory = execution.session.memory;
  const MemoryChanges& changes = execution.experiment.memory;
  Fingerprint scrambled;
  Fingerprint result;
  const auto note_inputs = [&](const ReadyLaunch&) {
    if (changes.scramble == Scramble::kNothing) return;
    for (const ChainStep& load : execution.chain.loads) scrambled.push_back(memory.hash(load.target));
  };
  const auto dump = [&](const ReadyLaunch& launch, RunTime) {
    dump_arguments(memory, launch.captured, job.dump_folder);
  };
  const auto keep_exhibits = [&](const ChainStep& step) {
    for (const Area& area : execution.exhibits(step))
      result.push_back(keep_exhibit(memory, area, job.folder, result.size()));
  };
  Execution::Kernels kernels = execution.prepare(execution.experiment.variant);
  Evidence evidence{.ran = true, .run_ns = execution.run(kernels, {note_inputs, dump, keep_exhibits})};
  if (execution.workload.is_chain) return evidence;
  if (changes.scramble != Scramble::kNothing && result == scrambled) return evidence.add(ChangesNothing{});
  if (changes.inputs.empty() && result == execution.start.fingerprint() &&
      changes_memory(execution.workload.front()))
    evidence.add(ChangesNothing{true});
  return evidence;
}

std::vector<ChainPoint> trace(Execution& execution) {
  std::vector<ChainPoint> points;
  const auto hash_ranges = [&](const ReadyLaunch& ready, RunTime) {
    const CapturedLaunch& launch = ready.captured;
    for (const MemoryRange& range : launch.ranges) {
      if (execution.experiment.rules.standard_for(launch.kernel.name, launch.arguments, range).ignored)
        continue;
      const std::vector<Hash> hashes = execution.session.memory.hash(area_of(range));
      points.push_back({launch.launch.number, launch.kernel.name, range.name,
                        hash128(std::as_bytes(std::span(hashes))).hex()});
    }
  };
  Execution::Kernels kernels = execution.prepare(execution.experiment.variant);
  execution.run(kernels, {.after_launch = hash_ranges});
  return points;
}

Evidence save(Execution& execution, const Save& job, const Receiver& send) {
  std::unordered_set<Hash, HashHasher> sent;
  Delivery delivery;
  const auto add_chunk = [&](ByteView chunk, Hash hash) {
    if (sent.insert(hash).second) delivery.chunks.emplace_back(text_of(chunk));
    if (delivery.chunks.size() == kBatchChunks) send(std::exchange(delivery, {}));
  };
  const auto send_moment = [&](const ReadyLaunch& ready, std::optional<double> run_ns) {
    const format::Launch& launch = ready.captured.launch;
    if (!job.launches.empty() && !job.launches.contains(launch.number)) return;
    Moment moment{.launch = launch.number,
                  .run_ns = run_ns,
                  .local = ready.local,
                  .indirect = launch.snapshot->inputs.indirect};
    for (const format::Region& region : launch.snapshot->inputs.regions) {
      moment.regions.push_back(
          execution.session.memory.hash(area_of(execution.chain.process, region), add_chunk));
      moment.memories.push_back(region.memory());
    }
    delivery.moment = std::move(moment);
    send(std::exchange(delivery, {}));
  };
  Execution::Kernels kernels = execution.prepare(execution.experiment.variant);
  execution.run(
      kernels,
      {.before_launch = [&](const ReadyLaunch& ready) { send_moment(ready, std::nullopt); },
       .after_launch = [&](const ReadyLaunch& ready, RunTime time) { send_moment(ready, time.best_ns()); },
       .last_launch = job.launches.empty() ? UINT64_MAX : *job.launches.rbegin()});
  return {.ran = true};
}

}  // namespace clc::replay
