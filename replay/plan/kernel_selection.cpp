#include "replay/plan/kernel_selection.hpp"

#include <algorithm>

#include "common/base/text.hpp"
#include "launch/blame.hpp"
#include "launch/change/build_options.hpp"
#include "replay/plan/edit_origin.hpp"

namespace clc::replay {
namespace {

// Each with its first launch.
using Kernels = std::map<KernelId, format::LaunchRef>;

std::string without_comments(std::string_view source) {
  std::string code;
  while (!source.empty()) {
    const std::string_view closing = source.starts_with("//") ? "\n" : source.starts_with("/*") ? "*/" : "";
    code += closing.empty() ? source.front() : ' ';
    source.remove_prefix(closing.empty() ? 1 : std::min(source.find(closing, 2), source.size()));
  }
  return code;
}

bool has_id(const format::Program& program, const std::string& id) {
  return format::is_id_of(program.key, id) || format::is_id_of(program.portable().key, id) ||
         std::ranges::any_of(program.portable().inputs,
                             [&](const auto* input) { return has_id(*input, id); });
}

class KernelSelection {
 public:
  KernelSelection(const format::Capture& capture, const Request& request, bool is_for_chains,
                  Listener& listener)
      : capture_(capture), request_(request), is_for_chains_(is_for_chains), listener_(listener) {}

  Kernels select() && {
    for (const auto& process : capture_.processes()) add_kernels_of(*process);
    if (kernels_.empty()) fail("the capture holds no launches");
    std::erase_if(kernels_, [&](const auto& each) {
      return !matches_glob(request_.selection.kernel, each.first.first);
    });
    if (kernels_.empty())
      fail("no kernel matches '{}'; for the capture's kernels: {}", request_.selection.kernel,
           summary_command(capture_.folder()));
    if (!request_.selection.program.empty()) keep_named_program();
    if (request_.change.new_source) keep_edited();
    if (!request_.change.arguments.empty()) keep_those_with_arguments();
    return std::move(kernels_);
  }

 private:
  void add_kernels_of(const format::Process& process) {
    std::set<std::pair<format::Id, bool>> seen;
    for (const format::Launch& launch : process.launches) {
      const bool is_chosen = request_.selection.process.value_or(process.number) == process.number &&
                             request_.selection.launches.contains(launch.number);
      if (!seen.emplace(launch.site->kernel, is_chosen).second) continue;
      const KernelId id = kernel_id(process, process.kernel_of(launch));
      kernels_.try_emplace(id, format::LaunchRef{&process, &launch});
      if (is_chosen) chosen_.insert(id);
    }
  }

  void keep_named_program() {
    std::erase_if(kernels_, [&](const auto& each) {
      return program_of(each.second) == nullptr ||
             !has_id(*program_of(each.second), request_.selection.program);
    });
    if (kernels_.empty())
      fail("no selected kernel is in a program {}; for each kernel's: {} --by build",
           request_.selection.program, summary_command(capture_.folder()));
  }

  // Returns false, and keeps all, if none would be left.
  bool keep_only(const std::function<bool(const Kernels::value_type&)>& is_kept, const std::string& why_not) {
    if (std::ranges::none_of(kernels_, is_kept)) return false;
    std::set<std::string> left_out;
    std::erase_if(kernels_, [&](const auto& each) {
      if (!is_kept(each)) left_out.insert(display_name(each.first.first));
      return !is_kept(each);
    });
    constexpr size_t kMostNamed = 6;
    std::vector<std::string> named(left_out.begin(), left_out.end());
    if (named.size() > kMostNamed) {
      named.resize(kMostNamed);
      named.emplace_back("...");
    }
    if (!left_out.empty()) {
      listener_.note(fmt::format("leaving {} {} {}: {}", is_for_chains_ ? "unchanged" : "out",
                                 count_of(left_out.size(), "kernel"), why_not, join(named, ", ")));
    }
    return true;
  }

  void keep_edited() {
    const SourceEdit& edit = request_.source;
    const std::string code = frontend::is_spirv(edit.text) ? edit.text : without_comments(edit.text);
    // If it names none, macros or a header may still make them.
    keep_only([&](const auto& each) { return mentions(code, each.first.first); },
              fmt::format("that {} does not name", edit.path.string()));
    std::map<std::string, std::vector<const format::Program*>> programs;
    for (const auto& [id, launch] : kernels_) {
      if (chosen_.contains(id) && program_of(launch) != nullptr)
        programs[id.first].push_back(&program_of(launch)->portable());
    }
    for (const auto& [name, candidates] : programs) {
      if (candidates.size() > 1) keep_origin_of_edit(name, candidates);
    }
  }

  void keep_origin_of_edit(const std::string& name, const std::vector<const format::Program*>& candidates) {
    const auto ids_of = [](const std::vector<const format::Program*>& programs) {
      std::vector<std::string> ids;
      std::ranges::transform(programs, std::back_inserter(ids), &format::Program::id);
      return join(ids, ", ");
    };
    const std::vector<const format::Program*> origins = origins_of(request_.source, capture_, candidates);
    const std::string subject = fmt::format("{} is in {} programs", display_name(name), candidates.size());
    if (origins.empty()) {
      fail("{}, and {} could be an edit of several; add --program with one of {}", subject,
           request_.source.path.string(), ids_of(candidates));
    }
    if (origins.size() == candidates.size()) return;
    listener_.note(fmt::format("{}; {} is taken as an edit of {} (--program names another)", subject,
                               request_.source.path.string(), ids_of(origins)));
    std::erase_if(kernels_, [&](const auto& each) {
      return each.first.first == name &&
             std::ranges::count(origins, each.first.second, &format::Program::key) == 0;
    });
  }

  void keep_those_with_arguments() {
    std::erase_if(kernels_, [&](const auto& each) { return !chosen_.contains(each.first); });
    CaptureTypes types(capture_);
    const auto arguments_of = [&](format::LaunchRef ref) {
      return types.arguments(*ref.process, *ref.launch);
    };
    for (const ArgumentEdit& edit : request_.change.arguments) {
      const auto has_it = [&](const auto& each) {
        return edit.find_in(arguments_of(each.second)).has_value();
      };
      if (kernels_.empty() || keep_only(has_it, "with no argument " + edit.name)) continue;
      std::vector<std::string> names;
      for (const TypedArgument& argument : arguments_of(kernels_.begin()->second))
        names.push_back(argument.name);
      fail("--arg {}: no selected kernel has an argument {}; {} has {}", edit.text(), edit.name,
           display_name(kernels_.begin()->first.first), names.empty() ? "none" : join(names, ", "));
    }
    for (const auto& [id, launch] : kernels_) {
      try {
        edited_arguments(arguments_of(launch), request_.change.arguments);
      } catch (const Error& error) {
        fail("{} (in {})", error.what(), display_name(id.first));
      }
    }
  }

  const format::Capture& capture_;
  const Request& request_;
  const bool is_for_chains_;
  Listener& listener_;
  Kernels kernels_;
  std::set<KernelId> chosen_;  // those with a launch that --launches and --process leave
};

}  // namespace

std::set<KernelId> selected_kernels(const format::Capture& capture, const Request& request,
                                    bool is_for_chains, Listener& listener) {
  std::set<KernelId> ids;
  for (const auto& [id, launch] : KernelSelection(capture, request, is_for_chains, listener).select())
    ids.insert(id);
  return ids;
}

}  // namespace clc::replay
