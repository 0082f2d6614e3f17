#include "replay/worker/sanitizer/footprints.hpp"

#include "replay/worker/sanitizer/probe_memory.hpp"
#include "replay/worker/sanitizer/probed_kernel.hpp"
#include "replay/worker/sanitizer/saved_memory.hpp"

namespace clc::replay {
namespace {

// Of one region, read or written. The rest of a finer pattern is given as a whole.
constexpr size_t kMostTouches = 1 << 14;

// Two bits for each byte that a launch can reach, and for each pixel.
class TouchMap : public ProbeMemory {
 public:
  TouchMap(const ProbedKernel& built, const Reach& reach)
      : ProbeMemory(built.session.device, built.program.probed, reach) {
    std::vector<clc_row> all = rows();
    uint64_t size = kAlignment;
    for (size_t number = 0; number < regions_.size(); ++number) {
      const std::optional<uint32_t> parameter =
          number < first_allocation_ ? built.program.probed.regions[number].parameter : std::nullopt;
      const TypedArgument* const argument = parameter ? &built.launch.argument(*parameter) : nullptr;
      const Stretch& stretch = regions_[number].stretch;
      Part part{{stretch.allocation, stretch.begin, stretch.end - stretch.begin}, 1, size};
      if (argument != nullptr && argument->kind == TypedArgument::Kind::kImage) {
        const format::Memory& image = *argument->memory;
        const uint64_t rows = image.height * image.depth * image.layers;
        part = {{image.allocation, image.offset, image.width * image.pixel_size, rows, 1, image.size / rows},
                image.pixel_size,
                size};
      }
      if (part.area.memory == 0) continue;
      all[number].marks = size;
      size += parts_.emplace_back(part).words() * sizeof(cl_uint);
    }
    allocate_shadow(size);
    fill_shadow(0, size, 0);
    hand_to(built.kernel.handle.get(), {}, all);
  }

  Footprint read() const {
    Footprint footprint;
    for (const Part& part : parts_) {
      std::vector<cl_uint> words(part.words());
      read_shadow(part.place, std::as_writable_bytes(std::span(words)));
      for (const bool writes : {false, true}) add_touches(part, words, writes, footprint);
    }
    return footprint;
  }

 private:
  struct Part {
    uint64_t words() const { return area.size() / unit / CLC_TOUCHES_IN_WORD + 1; }

    format::Area area;   // of an allocation
    uint64_t unit = 1;   // the bytes that a bit stands for
    uint64_t place = 0;  // in the shadow
  };

  static void add_touches(const Part& part, std::span<const cl_uint> words, bool writes, Footprint& into) {
    constexpr cl_uint kAll = (1U << CLC_TOUCHES_IN_WORD) - 1;
    const size_t first = into.size();
    const auto add = [&](uint64_t index, uint64_t count) {
      const uint64_t begin = part.area.place_of(index * part.unit);
      const uint64_t end = begin + count * part.unit;
      if (into.size() > first && (into.back().bytes.end == begin || !into.back().is_certain))
        return void(into.back().bytes.end = end);
      into.push_back({{part.area.memory, begin, end}, writes, into.size() - first < kMostTouches});
    };
    for (uint64_t word = 0; word < words.size(); ++word) {
      cl_uint bits = words[word] >> (writes ? CLC_TOUCHES_IN_WORD : 0) & kAll;
      if (bits == kAll && !part.area.has_gaps()) {
        add(word * CLC_TOUCHES_IN_WORD, CLC_TOUCHES_IN_WORD);
        continue;
      }
      for (; bits != 0; bits &= bits - 1) add(word * CLC_TOUCHES_IN_WORD + std::countr_zero(bits), 1);
    }
  }

  std::vector<Part> parts_;
};

// The device is left with the launch's result, for the rest of a chain.
std::optional<Footprint> footprint_of(Execution& execution, ReadyLaunch& plain, bool is_wanted) {
  Session& session = execution.session;
  const bool is_chain = execution.workload.is_chain;
  // The probed program has variables of its own, which no earlier launch has set.
  if (is_wanted && !(is_chain && has_variables(session, plain.captured))) {
    try {
      const Reach reach(plain, session.memory);
      ProbedKernel built(execution, reach, UnwrittenBytes(), probe::Scope::kFootprint);
      const TouchMap touches(built, reach);
      built.run();
      // Without the state that the capture lacks, it may do what it never did in the application.
      const bool is_sure =
          plain.captured.caveats.empty() ||
          SavedMemory(session.memory, reach, built.program.probed.follows_untraced).is_as_captured();
      return is_sure && touches.read_log().has_untraced_access == 0 ? std::optional(touches.read())
                                                                    : std::nullopt;
    } catch (const Refusal&) {
      if (session.device.fault() != CL_SUCCESS) throw;
    }
  }
  if (!is_chain) return std::nullopt;
  plain.set_arguments();
  session.memory.forget_contents();
  plain.run();
  return std::nullopt;
}

}  // namespace

Sanitizing find_footprints(Execution& execution, const Probe& job) {
  Sanitizing found;
  const auto take_launch = [&](ReadyLaunch& plain) {
    const uint64_t number = plain.captured.launch.number;
    if (std::optional<Footprint> footprint = footprint_of(execution, plain, job.footprints.contains(number)))
      found.footprints.emplace_back(number, std::move(*footprint));
  };
  Execution::Kernels kernels = execution.prepare(execution.experiment.variant);
  execution.run(kernels, {.in_place_of_launch = take_launch, .last_launch = *job.footprints.rbegin()});
  return found;
}

}  // namespace clc::replay
