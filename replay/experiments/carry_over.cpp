#include "replay/experiments/carry_over.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace clc::replay {
namespace {

class CommandWriter {
 public:
  CommandWriter(const format::Capture& capture, const Settings& settings)
      : capture_(capture), settings_(settings) {
    for (const auto& process : capture.processes()) {
      for (const auto& [id, site] : process->sites)
        sizes_[kernel_id(*process, process->kernels.at(site.kernel))].insert(site.global);
    }
  }

  void add(const Benchmark& winner) {
    const Group& group = *winner.task.group;
    const Variant& variant = winner.variant;
    const auto& [process, launch] = winner.task.ref;
    const std::string name = display_name(group.kernel);
    const std::vector<TypedArgument> arguments = CaptureTypes(capture_).arguments(*process, *launch);
    for (const auto& [index, edited] : edited_arguments(arguments, variant.arguments)) {
      // The application's own size will do, where a smaller one did.
      if (edited.kind == TypedArgument::Kind::kLocal && edited.size <= arguments[index].size) continue;
      if (edited.kind == TypedArgument::Kind::kValue && edited.bytes == arguments[index].bytes) continue;
      return result_.remarks.push_back(
          fmt::format("{} needs another {}, which only the application can give it", name, edited.name));
    }
    const format::Program& program = process->program_of(process->kernel_of(*launch))->portable();
    const auto is_namesake = [&](const auto& each) { return each.first.first == group.kernel; };
    const bool needs_id = std::ranges::count_if(sizes_, is_namesake) > 1;
    const std::string target = as_glob(name) + (needs_id ? "@" + program.id() : "");
    needs_sources_ |= needs_id && program.build.origin != format::Origin::Binary;
    const auto add_flag = [&](const char* flag, const std::string& value) {
      words_.insert(words_.end(), {flag, value});
    };
    if (variant.new_source && replaced_.insert(program.key).second)
      add_flag("--replace", target + "=" + settings_.source.path.string());
    if (!variant.options.empty())
      add_flag("--options", (sizes_.size() > 1 ? target + "=" : "") + variant.options);
    if (variant.driver_picks_local || !variant.local.empty())
      add_flag("--local", target + "=" + format_work_size(variant.local));
    if (!variant.global.empty()) add_flag("--global", target + "=" + format_work_size(variant.global));
    if (!variant.global.empty() && sizes_.at(group.id()).size() > 1) {
      result_.remarks.push_back(
          fmt::format("{} is launched at other sizes than {} too, and --global changes them all", name,
                      format_work_size(group.global)));
    } else if (!variant.global.empty()) {
      result_.remarks.push_back(fmt::format("the global size of {} holds for this input alone", name));
    }
  }

  CarryOver finish() && {
    if (words_.empty()) return std::move(result_);
    const std::vector<std::string>& command = capture_.manifest().command.empty()
                                                  ? capture_.processes().front()->info.command
                                                  : capture_.manifest().command;
    fs::path folder = capture_.folder().lexically_normal();
    if (!folder.has_filename()) folder = folder.parent_path();
    std::vector<std::string> words{"clcapture", "run", "-o", folder.string() + "-changed"};
    // A cached binary has another id than its source.
    if (needs_sources_) words.emplace_back("--reject-binaries");
    words.insert(words.end(), words_.begin(), words_.end());
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    result_.command = shell_command(words);
    if (std::ranges::any_of(format::kChangeFlags,
                            [&](const char* flag) { return capture_.manifest().options.contains(flag); }))
      result_.remarks.emplace_back("the capture was itself made with changes; keep those flags too");
    return std::move(result_);
  }

 private:
  const format::Capture& capture_;
  const Settings& settings_;
  std::map<KernelId, std::set<WorkSize>> sizes_;  // the global ones of every kernel that was launched
  std::vector<std::string> words_;
  std::set<std::string> replaced_;
  bool needs_sources_ = false;
  CarryOver result_;
};

}  // namespace

std::vector<CarryOver> carry_overs(const format::Capture& capture, const Settings& settings,
                                   const Findings& findings) {
  std::vector<CarryOver> all;
  if (settings.shard) return all;
  for (const Target* target : findings.targets) {
    // A tuned variant has been verified by itself.
    std::set<KernelId> ruled_out;
    for (const Result& result : findings.results) {
      if (result.target == target && !settings.tunes() && !result.outcome.passed())
        ruled_out.insert(result.task.group->id());
    }
    CommandWriter writer(capture, settings);
    for (const Benchmark& each : findings.benchmarks) {
      const bool wins =
          each.target == target && each.to_original && each.to_original->speed() == Speed::kFaster;
      if (wins && ruled_out.insert(each.task.group->id()).second) writer.add(each);
    }
    if (CarryOver done = std::move(writer).finish(); !done.command.empty() || !done.remarks.empty())
      all.push_back(std::move(done));
  }
  return all;
}

}  // namespace clc::replay
