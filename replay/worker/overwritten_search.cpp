#include "replay/worker/overwritten_search.hpp"

#include "common/values/scalar_walk.hpp"
#include "replay/engine/result_files.hpp"
#include "replay/worker/byte_mask.hpp"
#include "replay/worker/recording.hpp"

namespace clc::replay {
namespace {

// Each drops the numbers that were not stored to, or else those whose result followed their contents.
constexpr int kMostNarrowings = 5;

bool ranges_overlap(const MemoryRange& one, const MemoryRange& other) {
  return one.memory->allocation == other.memory->allocation && one.offset < other.offset + other.size() &&
         other.offset < one.offset + one.size();
}

class OverwrittenSearch {
 public:
  OverwrittenSearch(Execution& execution, const FindOverwritten& job) : execution_(execution), job_(job) {
    for (size_t index = 0; index < launch_.ranges.size(); ++index) {
      const MemoryRange& range = launch_.ranges[index];
      if (launch_.may_write(range) && range.size() > 0) outputs_[index];
    }
  }

  Observation run() && {
    Activity& activity = execution_.session.activity;
    activity.allowance = job_.first_timeout;
    Observation seen{{.ran = true, .run_ns = run_as_captured()}};
    activity.allowance = 20e-9 * seen.evidence.run_ns;
    activity.is_perturbed = true;
    for (const auto& [index, output] : outputs_) {
      const MemoryRange& range = launch_.ranges[index];
      if (job_.spared.contains(index) || !is_scrambled(range, Scramble::kEverything) ||
          execution_.experiment.rules.standard_for(launch_.kernel.name, launch_.arguments, range).ignored)
        continue;
      activity.variant = index + 1;
      const std::optional<Masks> masks = overwritten_in(index);
      if (!masks) continue;
      writing_files([&, index = index] {
        write_file(mask_file(job_.folder, index), masks->idle.bits);
        if (!masks->untouched.is_empty())
          write_file(untouched_file(job_.folder, index), masks->untouched.bits);
      });
      seen.overwritten.emplace_back(index, range.name);
    }
    return seen;
  }

 private:
  using Bytes = std::vector<std::byte>;

  // What the captured inputs lead to.
  struct Output {
    std::vector<Hash> hashes;
    Bytes bytes;            // only if the launch changes them
    bool is_steady = true;  // from run to run
  };

  struct Masks {
    ByteMask idle;       // the bytes whose contents decide nothing
    ByteMask untouched;  // of those, the ones that stay as they are
  };

  Bytes read(const MemoryRange& range) const { return memory_.read(area_of(range), 0, range.size()); }
  std::vector<Hash> hash(size_t index) const { return memory_.hash(area_of(launch_.ranges[index])); }

  double run_after(const std::function<void()>& change) const {
    Execution::Kernels kernels = execution_.prepare(execution_.experiment.variant);
    return execution_.run(kernels, {.before_launch = [&](const ReadyLaunch&) { change(); }});
  }

  double run_as_captured() {
    const double run_ns = run_after([&] {
      for (auto& [index, output] : outputs_) output.hashes = hash(index);
    });
    for (auto& [index, output] : outputs_) {
      const std::vector<Hash> before = std::exchange(output.hashes, hash(index));
      if (before != output.hashes) output.bytes = read(launch_.ranges[index]);
    }
    return run_ns;
  }

  // The numbers of a range for which `holds(offset, size)`.
  static ByteMask numbers_where(const MemoryRange& range, const auto& holds) {
    ByteMask mask = ByteMask::none_of(range.size());
    for_each_scalar(*range.type, 0, range.size(), [&](Scalar scalar, uint64_t at) {
      if (scalar != Scalar::kPointer && holds(at, size_of(scalar))) mask.add(at, size_of(scalar));
    });
    return mask;
  }

  // The masked numbers move only a little, since they may be indices, and never onto their own result.
  static void move_numbers(const MemoryRange& range, const ByteMask& mask, const Bytes& result,
                           uint64_t start, std::span<std::byte> piece) {
    Bytes moved(piece.begin(), piece.end());
    scramble(range, Scramble::kEverything, start, moved);
    for_each_scalar(*range.type, 0, piece.size(), [&](Scalar scalar, uint64_t at) {
      if (!mask.has(start + at)) return;
      std::memcpy(&piece[at], &moved[at], size_of(scalar));
      if (std::memcmp(&piece[at], &result[start + at], size_of(scalar)) == 0) piece[at] ^= std::byte{2};
    });
  }

  std::optional<Masks> overwritten_in(size_t index) {
    const MemoryRange& range = launch_.ranges[index];
    Bytes before;
    const Bytes& result = outputs_[index].bytes.empty() ? before : outputs_[index].bytes;
    const auto agree = [](const Bytes& one, const Bytes& other, uint64_t at, size_t size) {
      return std::memcmp(&one[at], &other[at], size) == 0;
    };
    ByteMask mask = numbers_where(range, [](uint64_t, size_t) { return true; });
    for (int round = 0; round < kMostNarrowings; ++round) {
      Bytes given;
      run_after([&] {
        if (before.empty()) before = read(range);
        memory_.edit(area_of(range), piece_size(range.type->size),
                     [&](uint64_t at, std::span<std::byte> piece) {
                       move_numbers(range, mask, result, at, piece);
                       given.insert(given.end(), piece.begin(), piece.end());
                     });
      });
      const Bytes after = read(range);
      const ByteMask stored = numbers_where(
          range, [&](uint64_t at, size_t size) { return mask.has(at) && !agree(after, given, at, size); });
      if (stored.is_empty()) break;
      bool has_spread = false;
      const ByteMask untouched = numbers_where(range, [&](uint64_t at, size_t size) {
        const bool is_untouched = mask.has(at) && !stored.has(at) && agree(before, result, at, size);
        has_spread |= !is_untouched && !agree(after, result, at, size);
        return is_untouched;
      });
      if (!has_spread && !has_spread_beyond(range)) return Masks{mask, untouched};
      const ByteMask left = stored != mask ? stored : numbers_where(range, [&](uint64_t at, size_t size) {
        return mask.has(at) && agree(after, result, at, size);
      });
      if (left.is_empty() || left == std::exchange(mask, left)) break;
    }
    return std::nullopt;
  }

  // Whether the last run changed another range's result, and one that does not vary anyway.
  bool has_spread_beyond(const MemoryRange& range) {
    std::vector<size_t> changed;
    for (const auto& [index, output] : outputs_) {
      if (output.is_steady && !ranges_overlap(range, launch_.ranges[index]) && hash(index) != output.hashes)
        changed.push_back(index);
    }
    if (!changed.empty()) run_after([] {});
    for (const size_t index : changed) outputs_[index].is_steady = hash(index) == outputs_[index].hashes;
    return std::ranges::any_of(changed, [&](size_t index) { return outputs_[index].is_steady; });
  }

  Execution& execution_;
  const FindOverwritten& job_;
  const CapturedLaunch& launch_ = execution_.chain.launches.front();
  DeviceMemory& memory_ = execution_.session.memory;
  std::map<size_t, Output> outputs_;  // by the index of their range
};

}  // namespace

Observation find_overwritten(Execution& execution, const FindOverwritten& job) {
  return OverwrittenSearch(execution, job).run();
}

}  // namespace clc::replay
