#include "replay/reduce/source_candidates.hpp"

#include <algorithm>

#include "replay/reduce/steps.hpp"

namespace clc::replay {

SourceCandidates::SourceCandidates(Specimen specimen)
    : whole(std::move(specimen)),
      kernel(whole.origin.process->kernel_of(*whole.origin.launch).name),
      macros_(whole.origin.process->device_of(*whole.origin.launch).macros),
      front_end_compiles_it_(frontend::compiles(whole.code, whole.options, macros_)) {}

std::optional<Specimen> SourceCandidates::with(const std::string& source) const try {
  if (front_end_compiles_it_ && !frontend::compiles(source, whole.options, macros_)) return std::nullopt;
  const frontend::ProgramTypes types = frontend::types_of_source(source, whole.options, macros_);
  const auto signature = types.kernels.find(kernel);
  if (signature == types.kernels.end()) return std::nullopt;
  Specimen changed = whole;
  changed.code = source;
  changed.arguments.clear();
  changed.declared.clear();
  for (const Parameter& parameter : signature->second.parameters) {
    const auto was = std::ranges::find(whole.declared, parameter.name, &TypedArgument::name);
    if (was == whole.declared.end() ||
        (was->kind == TypedArgument::Kind::kValue) != (parameter.kind == Parameter::Kind::kValue))
      return std::nullopt;
    changed.declared.push_back(*was);
    changed.arguments.push_back(whole.arguments[was - whole.declared.begin()]);
  }
  return without_unreachable(std::move(changed));
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace clc::replay
