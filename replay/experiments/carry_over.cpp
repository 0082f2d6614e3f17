#include "replay/experiments/carry_over.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/change/build_options.hpp"

namespace clc::replay {
namespace {

class CommandWriter {
 public:
  CommandWriter(const format::Capture& capture, const Settings& settings,
                std::span<const Result* const> results)
      : capture_(capture), settings_(settings) {
    for (const auto& process : capture.processes()) {
      std::map<format::Id, Uses*> by_kernel;
      for (const format::Launch& launch : process->launches) {
        Uses*& uses = by_kernel[launch.site->kernel];
        if (uses == nullptr) uses = &uses_[kernel_id(*process, process->kernel_of(launch))];
        uses->sizes.insert(launch.site->global);
        uses->values.insert(format::hash_of_values(launch.arguments()));
      }
    }
    for (const Result* result : results) {
      if (!result->outcome.passed()) continue;
      Uses& seen = verified_[result->task.group->id()];
      seen.sizes.insert(result->task.group->global);
      seen.values.insert(format::hash_of_values(result->task.ref.launch->arguments()));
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
    if (!variant.global.empty() && !note_reach_of_global(group)) return;
    const format::Program& program = process->program_of(process->kernel_of(*launch))->portable();
    const auto is_namesake = [&](const auto& each) { return each.first.first == group.kernel; };
    const bool needs_id = std::ranges::count_if(uses_, is_namesake) > 1;
    const std::string target = as_glob(name) + (needs_id ? "@" + program.id() : "");
    needs_sources_ |= needs_id && program.build.origin != format::Origin::Binary;
    const auto add_flag = [&](const char* flag, const std::string& value) {
      words_.insert(words_.end(), {flag, value});
    };
    if (variant.new_source && replaced_.insert(program.key).second) {
      add_flag("--replace", target + "=" + settings_.source.path.string());
      needs_sources_ |=
          program.build.origin != format::Origin::Binary && frontend::has_option(program.build.options, "-D");
      note_unverified_kernels_of(program);
    }
    if (!variant.options.empty())
      add_flag("--options", (uses_.size() > 1 ? target + "=" : "") + variant.options);
    if (variant.driver_picks_local || !variant.local.empty())
      add_flag("--local", target + "=" + format_work_size(variant.local));
    if (!variant.global.empty()) add_flag("--global", target + "=" + format_work_size(variant.global));
  }

  CarryOver finish() && {
    if (words_.empty()) return std::move(result_);
    const std::vector<std::string>& command = capture_.manifest().command.empty()
                                                  ? capture_.processes().front()->info.command
                                                  : capture_.manifest().command;
    fs::path folder = capture_.folder().lexically_normal();
    if (!folder.has_filename()) folder = folder.parent_path();
    std::vector<std::string> words{"clcapture", "run", "-o", folder.string() + "-changed"};
    // A cached binary has another id than its source, and need not be given its macros.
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
  struct Uses {
    std::set<WorkSize> sizes;   // global ones
    std::set<uint64_t> values;  // a hash of each set of by-value arguments
  };

  // Returns whether a global size may be carried over: it would apply to every launch of the kernel.
  bool note_reach_of_global(const Group& group) {
    const Uses& all = uses_.at(group.id());
    const Uses& seen = verified_[group.id()];
    const std::string name = display_name(group.kernel);
    if (seen.sizes != all.sizes) {
      result_.remarks.push_back(fmt::format(
          "--global would change {} at sizes on which it was not verified, so it is left out", name));
      return false;
    }
    result_.remarks.push_back(seen.values == all.values
                                  ? fmt::format("the global size of {} holds for this input alone", name)
                                  : fmt::format("the global size of {} was verified for {} of its {} sets of "
                                                "arguments, and another may need more "
                                                "work-items; capture with --snapshot distinct",
                                                name, seen.values.size(), format_count(all.values.size())));
    return true;
  }

  void note_unverified_kernels_of(const format::Program& program) {
    std::vector<std::string> names;
    for (const auto& [id, uses] : uses_) {
      if (id.second == program.key && !verified_.contains(id) && mentions(settings_.source.text, id.first))
        names.push_back(display_name(id.first));
    }
    if (!names.empty())
      result_.remarks.push_back("the file also replaces kernels that were not verified: " +
                                join(names, ", "));
  }

  const format::Capture& capture_;
  const Settings& settings_;
  std::map<KernelId, Uses> uses_;  // of every kernel that was launched
  std::map<KernelId, Uses> verified_;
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
    std::vector<const Result*> results;
    for (const Result& result : findings.results) {
      if (result.target == target) results.push_back(&result);
    }
    // A source replaces all kernels of its program.
    const auto speaks_against = [&](const Result& result, const Benchmark& winner) {
      const Group& group = *result.task.group;
      return !result.outcome.passed() &&
             (winner.variant.new_source ? group.program == winner.task.group->program
                                        : group.has_kernel_of(*winner.task.group));
    };
    std::optional<CommandWriter> writer;
    std::set<KernelId> written;
    for (const Benchmark& each : findings.benchmarks) {
      const bool wins =
          each.target == target && each.to_original && each.to_original->speed() == Speed::kFaster &&
          std::ranges::none_of(results, [&](const Result* result) { return speaks_against(*result, each); });
      if (!wins || !written.insert(each.task.group->id()).second) continue;
      if (!writer) writer.emplace(capture, settings, results);
      writer->add(each);
    }
    if (writer) all.push_back(std::move(*writer).finish());
  }
  return all;
}

}  // namespace clc::replay
