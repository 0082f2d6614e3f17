#include "replay/api/carry_over.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "launch/captured_macros.hpp"
#include "launch/change/build_options.hpp"
#include "launch/change/source_edit.hpp"
#include "launch/rerun.hpp"

namespace clc::replay {
namespace {

// Not so where it came through a pipe, or as a string from Python.
bool is_in_its_file(const SourceEdit& edit) try {
  return can_be_read_again(edit.path) && read_source_edit(edit.path).text == edit.text;
} catch (const Error&) {
  return false;
}

class CommandWriter {
 public:
  CommandWriter(const format::Capture& capture, const Request& request, std::span<const Result> results)
      : capture_(capture), request_(request) {
    for (const auto& process : capture.processes()) {
      for (const auto& [id, program] : process->programs)
        loads_binaries_ |= program.portable().build.origin == format::Origin::Binary;
      std::map<format::Id, Uses*> by_kernel;
      for (const format::Launch& launch : process->launches) {
        Uses*& uses = by_kernel[launch.site->kernel];
        if (uses == nullptr) uses = &uses_[kernel_id(*process, process->kernel_of(launch))];
        uses->sizes.insert(launch.site->global);
        uses->values.insert(format::hash_of_values(launch.arguments()));
      }
    }
    for (const Result& result : results) {
      if (!result.evidence.passed()) continue;
      for (const LaunchRef each : result.task.workload.launches()) {
        Uses& seen = verified_[kernel_id(each)];
        seen.sizes.insert(each.launch->site->global);
        seen.values.insert(format::hash_of_values(each.launch->arguments()));
      }
    }
  }

  void add(LaunchRef winner, const Variant& variant) {
    const KernelId kernel = kernel_id(winner);
    const auto& [process, launch] = winner;
    const std::string name = display_name(kernel.first);
    const std::vector<TypedArgument> arguments = CaptureTypes(capture_).arguments(*process, *launch);
    for (const auto& [index, edited] : edited_arguments(arguments, variant.arguments)) {
      // The application's own size will do, where a smaller one did.
      if (edited.kind == TypedArgument::Kind::kLocal && edited.size <= arguments[index].size) continue;
      if (edited.kind == TypedArgument::Kind::kValue && edited.bytes == arguments[index].bytes) continue;
      return result_.remarks.push_back(
          fmt::format("{} needs another {}, which only the application can give it", name, edited.name));
    }
    if (!variant.global.empty() && !note_reach_of_global(kernel)) return;
    const format::Program& program = process->program_of(process->kernel_of(*launch))->portable();
    const auto is_namesake = [&](const auto& each) { return each.first.first == kernel.first; };
    // A cached binary need not be given its source's macros. An id has only that program's binary refused.
    const bool needs_macros = variant.new_source && program.build.origin != format::Origin::Binary &&
                              frontend::has_option(program.build.options, "-D");
    const bool needs_id = std::ranges::count_if(uses_, is_namesake) > 1 || (needs_macros && loads_binaries_);
    const std::string target = as_glob(name) + (needs_id ? "@" + program.id() : "");
    needs_sources_ |= needs_macros && !needs_id;
    has_id_ |= needs_id;
    has_source_ |= variant.new_source;
    const auto add_flag = [&](const char* flag, const std::string& value) {
      words_.insert(words_.end(), {flag, value});
    };
    if (variant.new_source && replaced_.insert(program.key).second) {
      add_flag("--replace", target + "=" + request_.source.path.string());
      note_unverified_kernels_of(program);
    }
    // They may have been meant for several programs, and one that this program never reads would not apply.
    const std::string options = without_macros(
        variant.options,
        unread_macros(capture_, program, variant.new_source ? &request_.source : nullptr, variant.options));
    if (!options.empty()) add_flag("--options", (uses_.size() > 1 ? target + "=" : "") + options);
    if (variant.driver_picks_local || !variant.local.empty())
      add_flag("--local", target + "=" + format_work_size(variant.local));
    if (!variant.global.empty()) add_flag("--global", target + "=" + format_work_size(variant.global));
  }

  CarryOver finish() && {
    if (words_.empty()) return std::move(result_);
    if (needs_sources_) words_.insert(words_.begin(), "--reject-binaries");
    if (application_of(capture_).empty()) {
      result_.remarks.push_back("the capture does not name its application; give clcapture run " +
                                printable_command(shell_command(words_)));
    } else if (const auto& given = capture_.manifest().options;
               has_id_ && (given.contains("replace") || given.contains("options"))) {
      // The id may be that of a changed program, which the application never builds.
      result_.remarks.emplace_back(
          "for the command that runs the application with this change, replay a capture that was made "
          "without "
          "--replace and --options");
    } else if (has_source_ && !is_in_its_file(request_.source)) {
      result_.remarks.emplace_back(
          "for the command that runs the application with this edit, replay it from a file");
    } else {
      result_.command = rerun_command(capture_, {"-o", unused_folder(capture_, "changed")}, words_);
    }
    return std::move(result_);
  }

 private:
  struct Uses {
    std::set<WorkSize> sizes;   // global ones
    std::set<uint64_t> values;  // a hash of each set of by-value arguments
  };

  // Returns whether a global size may be carried over: it would apply to every launch of the kernel.
  bool note_reach_of_global(const KernelId& kernel) {
    const Uses& all = uses_.at(kernel);
    const Uses& seen = verified_[kernel];
    const std::string name = display_name(kernel.first);
    if (seen.sizes != all.sizes) {
      result_.remarks.push_back(fmt::format(
          "--global would change {} at sizes on which it was not verified, so it is left out", name));
      return false;
    }
    result_.remarks.push_back(seen.values == all.values
                                  ? fmt::format("the global size of {} is valid for this input only", name)
                                  : fmt::format("the global size of {} was verified for {} of its {} sets of "
                                                "arguments, and another may need more "
                                                "work-items; capture with --snapshot distinct",
                                                name, seen.values.size(), format_count(all.values.size())));
    return true;
  }

  void note_unverified_kernels_of(const format::Program& program) {
    std::vector<std::string> names;
    for (const auto& [id, uses] : uses_) {
      if (id.second == program.key && !verified_.contains(id) && mentions(request_.source.text, id.first))
        names.push_back(display_name(id.first));
    }
    if (!names.empty())
      result_.remarks.push_back("the file also replaces kernels that this run did not check: " +
                                join(names, ", "));
  }

  const format::Capture& capture_;
  const Request& request_;
  std::map<KernelId, Uses> uses_;  // of every kernel that was launched
  std::map<KernelId, Uses> verified_;
  std::vector<std::string> words_;
  std::set<std::string> replaced_;
  bool loads_binaries_ = false;  // that the capture did not see built
  bool has_id_ = false;
  bool has_source_ = false;
  bool needs_sources_ = false;
  CarryOver result_;
};

}  // namespace

std::optional<CarryOver> carry_over(const Survey& survey) {
  const Plan& plan = survey.plan;
  std::set<KernelId> doubted;
  for (const Result& result : survey.results) {
    if (result.evidence.passed()) continue;
    for (const auto& [kernel, launch] : result.task.workload.kernels()) doubted.insert(kernel);
  }
  std::optional<CommandWriter> writer;
  std::set<KernelId> written;
  for (const Benchmark& each : survey.benchmarks) {
    if (plan.request.selection.shard || !each.to_original || each.to_original->speed() != Speed::kFaster)
      continue;
    for (const auto& entry : each.task.workload.kernels()) {
      // A source replaces all kernels of its program.
      const auto speaks_against = [&](const KernelId& other) {
        return each.variant.new_source ? other.second == entry.first.second : other == entry.first;
      };
      if (!each.task.workload.changes(entry.first) || std::ranges::any_of(doubted, speaks_against) ||
          !written.insert(entry.first).second)
        continue;
      if (!writer) writer.emplace(plan.capture, plan.request, survey.results);
      writer->add(entry.second, each.variant);
    }
  }
  return writer ? std::optional(std::move(*writer).finish()) : std::nullopt;
}

}  // namespace clc::replay
