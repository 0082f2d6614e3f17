#include "icd_layer/changes/kernel_change.hpp"

#include "common/base/text.hpp"
#include "format/schema/program_key.hpp"
#include "frontend/text/options.hpp"
#include "icd_layer/changes/binary_origins.hpp"
#include "launch/change/added_macros.hpp"
#include "launch/change/source_edit.hpp"

namespace clc::layer {
namespace {

using ChangeKind = Change::Kind;

// What each --replace has taken the place of.
struct ReplacedPrograms {
  std::mutex mutex;
  std::map<const Change*, std::shared_ptr<const Recipe>> first;
};

// For each --options, the macros that it defines and that no program has read yet.
struct UnreadMacros {
  std::mutex mutex;
  std::map<const Change*, std::set<std::string>> so_far;
};

// Its macros may be meant for several programs. It is in effect once each has been read by one.
std::string notice_of_options(const Change& change, const SubstituteProgram& substitute) {
  auto& macros = per_process<UnreadMacros>();
  const std::lock_guard lock(macros.mutex);
  auto& unread = macros.so_far.try_emplace(&change, frontend::macros_defined_by(change.text)).first->second;
  keep_common(unread, substitute.unread_macros);
  if (unread.empty()) return change.subject() + format::kChangeInEffect;
  return fmt::format("{}no effect on a program that never reads the macro {}", change.subject(),
                     *unread.begin());
}

bool is_in_program(const Change& change, const Build& build) {
  return change.target.program.empty() || is_named_by(change.target, build);
}

// A source may be built with several sets of options, and a binary may be that of any source.
bool is_other_code(const Recipe& one, const Recipe& other) {
  if (!one.files.empty() && !other.files.empty()) return one.files[0].text != other.files[0].text;
  return one.key != other.key;
}

}  // namespace

KernelChange::KernelChange(const Api& api, cl_kernel original, std::shared_ptr<Program> program)
    : api_(api),
      original_(original),
      program_(std::move(program)),
      name_(query_text(api.clGetKernelInfo, original, CL_KERNEL_FUNCTION_NAME)) {
  const std::lock_guard lock(program_->mutex);
  if (!program_->builds.empty()) build_ = program_->builds.back();
}

KernelChange::~KernelChange() {
  if (code_change_ != nullptr) api_.clReleaseKernel(original_);
}

std::shared_ptr<KernelChange> KernelChange::apply(const Api& api, cl_kernel& handle) {
  if (!has_changes || handle == nullptr || !recorder().is_recording()) return nullptr;
  std::shared_ptr<Program> program =
      handles<Program>().share(query<cl_program>(api.clGetKernelInfo, handle, CL_KERNEL_PROGRAM));
  if (!program) return nullptr;
  auto change = std::make_shared<KernelChange>(api, handle, std::move(program));
  if (!change->build_) return nullptr;
  change->local_ = change->last_of(ChangeKind::kLocal);
  change->global_ = change->last_of(ChangeKind::kGlobal);
  if (cl_kernel substitute = change->make_substitute()) {
    handle = substitute;
  }
  return change->notices_.empty() && change->local_ == nullptr && change->global_ == nullptr ? nullptr
                                                                                             : change;
}

std::vector<const Change*> KernelChange::changes_of(ChangeKind kind) const {
  std::vector<const Change*> found;
  for (const Change& change : options().changes) {
    if (change.kind == kind && is_in_program(change, *build_) && matches_glob(change.target.kernel, name_))
      found.push_back(&change);
  }
  return found;
}

const Change* KernelChange::last_of(ChangeKind kind) {
  const std::vector<const Change*> found = changes_of(kind);
  for (const Change* each : found) {
    if (each->line != found.back()->line) notices_.push_back(not_applied(*each, format::kChangeOutranked));
  }
  return found.empty() ? nullptr : found.back();
}

// One that names this kernel, or else another of its program.
const Change* KernelChange::replacement() {
  if (const Change* own = last_of(ChangeKind::kReplace)) return own;
  if (device_of(api_, build_->devices.front()).version < 120) return nullptr;
  auto* const program = query<cl_program>(api_.clGetKernelInfo, original_, CL_KERNEL_PROGRAM);
  const std::vector<std::string> names =
      split(query_text(api_.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), ';');
  for (const Change& change : options().changes) {
    const auto is_named = [&](const std::string& name) { return matches_glob(change.target.kernel, name); };
    if (change.kind == ChangeKind::kReplace && is_in_program(change, *build_) &&
        std::ranges::any_of(names, is_named))
      return &change;
  }
  return nullptr;
}

cl_kernel KernelChange::make_substitute() {
  std::vector<const Change*> changes = changes_of(ChangeKind::kOptions);
  ProgramChange wanted{replacement()};
  for (const Change* each : changes) wanted.options += (wanted.options.empty() ? "" : " ") + each->text;
  auto* const context = query<cl_context>(api_.clGetKernelInfo, original_, CL_KERNEL_CONTEXT);
  const auto create = [&](const Change& change) {
    return create_from(*substitute_for(api_, context, *program_, *build_, wanted), change);
  };
  try {
    cl_kernel kernel = wanted.replacement != nullptr ? create(*wanted.replacement) : nullptr;
    if (kernel != nullptr) note_replaced_program(*wanted.replacement);
    if (kernel == nullptr && wanted.replacement != nullptr) {
      // The file need not hold the program's other kernels.
      const bool is_meant = !wanted.replacement->target.kernel.empty() &&
                            matches_glob(wanted.replacement->target.kernel, name_);
      if (is_meant) fail("the file has no such kernel");
      notices_.push_back(fmt::format("{}{} is unchanged, since the file has no such kernel",
                                     std::exchange(wanted.replacement, nullptr)->subject(),
                                     display_name(name_)));
    }
    if (kernel == nullptr && !changes.empty()) kernel = create(*changes[0]);
    if (kernel == nullptr && !changes.empty()) fail("the changed program has no such kernel");
    for (const Change* each : changes)
      notices_.push_back(
          notice_of_options(*each, *substitute_for(api_, context, *program_, *build_, wanted)));
    if (kernel != nullptr) code_change_ = wanted.replacement != nullptr ? wanted.replacement : changes[0];
    return kernel;
  } catch (const Error& error) {
    // Sizes that were meant for other code could make the original wrong.
    changes.insert(changes.end(),
                   {wanted.replacement, std::exchange(local_, nullptr), std::exchange(global_, nullptr)});
    std::erase(changes, nullptr);
    for (const Change* each : changes) {
      const bool is_of_code = is_one_of(each->kind, {ChangeKind::kReplace, ChangeKind::kOptions});
      notices_.push_back(not_applied(*each, is_of_code ? error.what() : "its code could not be changed"));
    }
    return nullptr;
  }
}

// Null if it has no such kernel. Throws Error if that cannot stand in.
cl_kernel KernelChange::create_from(const SubstituteProgram& substitute, const Change& change) {
  if (!substitute.handle) throw Error(substitute.problem);
  if (const std::lock_guard lock(program_->mutex); program_->builds.size() > 1)
    fail("its program was built for several devices, one at a time");
  cl_int status = CL_SUCCESS;
  std::unique_ptr<_cl_kernel, decltype(Api::clReleaseKernel)> kernel(
      api_.clCreateKernel(substitute.handle.get(), name_.c_str(), &status), api_.clReleaseKernel);
  if (status == CL_INVALID_KERNEL_NAME) return nullptr;
  check(status, "creating the changed kernel");

  const auto count_of_arguments = [&](cl_kernel handle) {
    return query<cl_uint>(api_.clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
  };
  const cl_uint count = count_of_arguments(original_);
  Signature was;
  if (substitute.original_types.kernels.contains(name_)) {
    was = substitute.original_types.kernels.at(name_);
  } else if (device_of(api_, build_->devices.front()).version >= 120) {
    was = signature_from_driver(ask_for_parameters(api_, original_, count));
  }
  const bool has_types = was.parameters.size() == count && substitute.types.kernels.contains(name_);
  if (const std::string difference =
          has_types ? signature_change(was, substitute.types.kernels.at(name_)) : "";
      !difference.empty())
    fail("the kernel's signature has changed: {}", difference);
  if (count_of_arguments(kernel.get()) != count)
    fail("the kernel's signature has changed: it took {}, and now takes {}", count_of(count, "argument"),
         count_of_arguments(kernel.get()));
  if (!has_types) {
    notices_.push_back(fmt::format(
        "{}only the number of {}'s parameters could be checked{}", change.subject(), display_name(name_),
        portable(*build_).origin == format::Origin::Binary ? "; --reject-binaries checks their types" : ""));
  }
  return kernel.release();
}

void KernelChange::note_replaced_program(const Change& replacement) {
  auto& replaced = per_process<ReplacedPrograms>();
  const std::lock_guard lock(replaced.mutex);
  const Build& code = portable(*build_);
  const Recipe& first = *replaced.first.try_emplace(&replacement, code.recipe).first->second;
  std::string text = fmt::format("{}{}, in place of program {}", replacement.subject(),
                                 format::kChangeInEffect, format::program_id(code.recipe->key));
  if (code.origin == format::Origin::Binary && !frontend::has_option(code.recipe->request.options, "-D"))
    text += "; that is a binary, built with no -D, so if its source had any, add --reject-binaries";
  if (is_other_code(first, *code.recipe))
    text += fmt::format("; it also replaces {}, whose code is different, so name one as KERNEL@ID",
                        format::program_id(first.key));
  notices_.push_back(std::move(text));
}

std::string KernelChange::not_applied(const Change& change, const std::string& why) const {
  return fmt::format("{}{} to {}: {}", change.subject(), format::kChangeNotApplied, display_name(name_), why);
}

void KernelChange::announce() {
  std::call_once(announced_, [this] {
    for (const std::string& text : notices_) recorder().notice(text);
  });
}

}  // namespace clc::layer
