#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "inspect/model/change.hpp"
#include "inspect/model/launch_json.hpp"
#include "inspect/model/names.hpp"
#include "inspect/model/program_text.hpp"
#include "inspect/model/sections.hpp"
#include "inspect/report/report.hpp"

namespace clc::inspect {
namespace {

constexpr size_t kMostDetailedKernels = 100;  // each may take a run of the front end
constexpr size_t kMostProgramBytes = 400'000;
constexpr size_t kBins = 40;

// Bins of equal width on a logarithmic scale, since a first launch often takes a thousand times the rest.
struct Histogram {
  double low = 0;
  double high = 0;
  std::array<uint64_t, kBins> counts{};

  void add(uint64_t duration_ns) {
    const double place = std::log(std::max<double>(duration_ns, low) / low) / std::log(high / low);
    ++counts[std::min<size_t>(place * kBins, kBins - 1)];
  }
};

struct KernelFacts {
  Histogram histogram;
  format::LaunchRef example;  // the first with the most of a snapshot
};

int snapshot_halves(const Launch& launch) {
  return launch.snapshot == nullptr ? 0 : launch.snapshot->outputs ? 2 : 1;
}

std::map<std::string, KernelFacts> gather_facts(const Capture& capture, const Profile& profile) {
  std::map<std::string, KernelFacts> facts;
  for (const KernelRow& row : profile.kernels) {
    facts[row.name].histogram = {std::max(row.duration.minimum, 1.0) / 1.1,
                                 std::max(row.duration.maximum, 1.0) * 1.1};
  }
  for (const auto& process : capture.processes()) {
    const Clocks clocks(*process);
    for (const Launch& launch : process->launches) {
      KernelFacts& kernel = facts.at(process->kernel_of(launch).name);
      if (const auto device_ns = clocks.device_ns(launch)) kernel.histogram.add(*device_ns);
      if (kernel.example.launch == nullptr ||
          snapshot_halves(launch) > snapshot_halves(*kernel.example.launch)) {
        kernel.example = {process.get(), &launch};
      }
    }
  }
  return facts;
}

Json program_text_json(const Capture& capture, const format::Program& program) {
  Json entry{{"options", program.portable().build.options}, {"files", Json::array()}};
  size_t bytes_left = kMostProgramBytes;
  try {
    for (const format::Program* unit : units_of(program)) {
      for (const SourceFile& file : text_of_unit(capture, *unit)) {
        const bool cut = file.text.size() > bytes_left;
        const std::string text = cut ? shortened(file.text, std::max<size_t>(bytes_left, 3)) : file.text;
        bytes_left -= std::min(text.size(), bytes_left);
        entry["files"].push_back({{"name", file.name},
                                  {"text", text},
                                  {"cut", cut},
                                  {"spirv", unit->build.origin != format::Origin::Source}});
      }
    }
    if (entry["files"].empty()) entry["problem"] = why_no_text(program);
  } catch (const Error& error) {
    entry["problem"] = error.what();
  }
  return entry;
}

Json example_json(CaptureTypes& types, format::LaunchRef example) {
  const auto [process, launch] = example;
  const format::ContentReader reader(*process);
  const CapturedLaunch captured(types, reader, example);
  Json rows = Json::array();
  for (const TypedArgument& argument : captured.arguments) {
    rows.push_back({{"name", argument.name},
                    {"type", argument.type_name},
                    {"kind", kind_of(argument)},
                    {"value", shortened(value_text(argument), 400)}});
  }
  for (const Change& change : changes_of(captured, {.elements = 4})) {
    const MemoryRange& range = change.range;
    if (!range.argument) continue;
    Json& row = rows[*range.argument];
    row["change"] = change.summary();
    if (!change.damage.empty()) continue;
    row["before"] = shortened(change.quote(change.before), 400);
    if (change.changed()) row["after"] = shortened(change.quote(change.after), 400);
    if (range.memory->kind == format::MemoryKind::Image) row["pictures"] = pictures_json(range);
  }
  std::vector<std::string> notes;
  if (const std::string gap = snapshot_gap(*process, *launch); !gap.empty())
    notes.push_back("No whole snapshot: " + gap);
  for (const format::Caveat& caveat : captured.caveats) notes.push_back("Flagged: " + caveat.reason);
  return {{"process", process->number},
          {"launch", launch->number},
          {"work", work_size_of(*launch->site)},
          {"args", rows},
          {"notes", notes}};
}

}  // namespace

Json kernel_details_json(const Capture& capture, const Profile& profile, size_t most_bytes) {
  const std::map<std::string, KernelFacts> facts = gather_facts(capture, profile);
  CaptureTypes types(capture);
  Json kernels = Json::array();
  Json programs = Json::object();
  size_t bytes = 0;
  const auto fits = [&](const Json& part) {
    const size_t size = json_text(part, -1).size();
    return bytes + size <= most_bytes && (bytes += size) > 0;
  };
  for (size_t i = 0; i < std::min(profile.kernels.size(), kMostDetailedKernels); ++i) {
    const auto& [histogram, example] = facts.at(profile.kernels[i].name);
    Json entry{
        {"histogram", {{"low", histogram.low}, {"high", histogram.high}, {"counts", histogram.counts}}}};
    if (!fits(entry)) break;
    if (Json launch = example_json(types, example); fits(launch)) entry["example"] = std::move(launch);
    if (const format::Program* program =
            example.process->program_of(example.process->kernel_of(*example.launch))) {
      const std::string id = program->id();
      entry["program"] = id;
      if (!programs.contains(id)) {
        Json text = program_text_json(capture, *program);
        programs[id] = fits(text) ? std::move(text) : Json();
      }
    }
    kernels.push_back(std::move(entry));
  }
  return {{"kernels", std::move(kernels)}, {"programs", std::move(programs)}};
}

}  // namespace clc::inspect
