#include "launch/capture_types.hpp"

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "frontend/text/options.hpp"
#include "frontend/types_batch.hpp"

namespace clc {
namespace {

using frontend::ProgramTypes;
using Kind = TypedArgument::Kind;

// The driver knows the macros that it predefines, so it has the last word on what it can name.
Signature reconcile(Signature parsed, const Signature& told) {
  if (told.parameters.empty()) return parsed;
  if (told.parameters.size() != parsed.parameters.size()) return told;
  for (size_t index = 0; index < told.parameters.size(); ++index) {
    Parameter& own = parsed.parameters[index];
    const Parameter& drivers = told.parameters[index];
    const bool unknown = own.type_name.empty() && own.kind == Parameter::Kind::kValue;
    const bool contradicted = drivers.type->kind != Type::Kind::kBytes && own.kind == drivers.kind &&
                              drivers.type->name != own.type->name;
    if (own.name.empty()) own.name = drivers.name;
    if (unknown || contradicted) own = {own.name, drivers.type_name, drivers.kind, drivers.type, own.access};
  }
  return parsed;
}

frontend::Macros macros_of(const format::Program& program) {
  if (program.device == nullptr) return {};
  frontend::Macros macros = program.device->macros;
  if (program.device->address_bits == 32) macros.emplace_back("__SIZEOF_POINTER__=4");
  return macros;
}

// One source can have other types on another device.
std::string cache_key(const format::Program& program) {
  return program.device == nullptr ? program.key
                                   : program.key + program.device->name + program.device->driver;
}

bool lacks_element_type(const TypedArgument& argument) {
  return is_one_of(argument.kind, {Kind::kBuffer, Kind::kPointer}) &&
         argument.type->name == untyped_bytes()->name && !argument.type_name.starts_with("void");
}

}  // namespace

Quirks quirks_of(const format::Program& program) {
  return program.device != nullptr ? quirks_of(program.device->platform, program.device->platform_version)
                                   : Quirks();
}

bool needs_foreign_binary(const format::Program& program) {
  const format::Program& portable = program.portable();
  return portable.build.origin == format::Origin::Binary ||
         std::ranges::any_of(portable.inputs, [](const auto* input) { return needs_foreign_binary(*input); });
}

const ProgramTypes& CaptureTypes::of(const format::Program& program) {
  const format::Program& portable = program.portable();
  const std::string key = cache_key(portable);
  // The empty entry also ends a cycle of links in a foreign capture.
  const auto [entry, is_new] = types_.try_emplace(key);
  try {
    if (is_new) entry->second = analyse(portable);
  } catch (const Error& error) {
    problems_[key] = error.what();
  }
  return entry->second;
}

std::string CaptureTypes::problem(const format::Program& program) {
  of(program);
  return problems_[cache_key(program.portable())];
}

// Whoever has asked for many programs will ask for more, so as many again are parsed along with this one.
ProgramTypes CaptureTypes::parse(const format::Program& program) {
  constexpr size_t kLargestBatch = 64;
  frontend::TypesBatch batch;
  std::vector<std::string> keys;
  const auto add = [&](const format::Program& each) {
    batch.add(capture_.source_tree(each), frontend::in_common_spelling(each.build.options, quirks_of(each)),
              macros_of(each));
    keys.push_back(cache_key(each));
  };
  add(program);
  const size_t wanted = std::min(types_.size(), kLargestBatch);
  while (keys.size() < wanted) {
    const format::Program* next = next_launched_source();
    if (next == nullptr) break;
    try {
      if (!types_.contains(cache_key(*next)) && std::ranges::count(keys, cache_key(*next)) == 0) add(*next);
    } catch (const Error&) {
      continue;  // it is reported if it is asked for
    }
  }
  std::vector<frontend::Reply> replies = batch.answer();
  for (size_t index = 1; index < replies.size(); ++index) {
    if (replies[index].failure.empty()) types_[keys[index]] = std::move(replies[index].types);
  }
  if (!replies[0].failure.empty()) throw Error(replies[0].failure);
  return std::move(replies[0].types);
}

const format::Program* CaptureTypes::next_launched_source() {
  for (; sources_ahead_.empty() && processes_listed_ < capture_.processes().size(); ++processes_listed_) {
    const format::Process& process = *capture_.processes()[processes_listed_];
    for (const auto& [id, site] : process.sites) {
      const format::Program* program = process.program_of(process.kernels.at(site.kernel));
      if (program != nullptr && program->portable().build.origin == format::Origin::Source)
        sources_ahead_.push_back(&program->portable());
    }
  }
  if (sources_ahead_.empty()) return nullptr;
  const format::Program* next = sources_ahead_.front();
  sources_ahead_.pop_front();
  return next;
}

ProgramTypes CaptureTypes::analyse(const format::Program& program) {
  const format::Build& build = program.build;
  if (build.origin == format::Origin::Source) return parse(program);
  if (build.origin == format::Origin::Il && !build.files.empty()) {
    return frontend::types_of_spirv(capture_.read_program_file(build.files[0]->file));
  }
  ProgramTypes linked;
  for (const format::Program* input : program.inputs) {
    linked.add(of(*input));
    if (const std::string cause = problem(*input); !cause.empty()) problems_[cache_key(program)] = cause;
  }
  return linked;
}

std::optional<Signature> CaptureTypes::signature(const format::Process& process,
                                                 const format::Kernel& kernel) {
  const Signature told = signature_from_driver(kernel.parameters);
  if (const format::Program* program = process.program_of(kernel)) {
    const auto& kernels = of(*program).kernels;
    const auto parsed = kernels.find(kernel.name);
    if (parsed != kernels.end()) return reconcile(parsed->second, told);
  }
  return told.parameters.empty() ? std::nullopt : std::optional(told);
}

std::vector<TypedArgument> CaptureTypes::arguments(const format::Process& process,
                                                   const format::Launch& launch) {
  std::vector<TypedArgument> typed =
      typed_arguments(process, launch.arguments(), signature(process, process.kernel_of(launch)));
  for (TypedArgument& argument : typed) {
    if (lacks_element_type(argument))
      argument.why_untyped = why_no_types(process.program_of(process.kernel_of(launch)));
  }
  return typed;
}

std::string CaptureTypes::why_no_types(const format::Program* program) {
  if (program != nullptr && needs_foreign_binary(*program)) {
    return "the program is a binary, which has no types; capture with --reject-binaries";
  }
  const std::string cause = program != nullptr ? problem(*program) : "";
  return "its type could not be worked out" + (cause.empty() ? "" : ": " + cause);
}

bool CaptureTypes::is_first_of_build(const format::Process& process, const format::Launch& launch) {
  const auto [firsts, is_new] = first_launches_.try_emplace(&process);
  if (is_new) {
    for (const format::Launch& each : process.launches) {
      firsts->second.try_emplace(process.kernel_of(each).build, each.number);
    }
    for (const format::Cut& cut : process.cuts) {
      for (const format::Id build : cut.builds) firsts->second[build] = UINT64_MAX;
    }
  }
  return firsts->second[process.kernel_of(launch).build] == launch.number;
}

std::vector<format::Caveat> CaptureTypes::caveats(const format::Process& process,
                                                  const format::Launch& launch) {
  std::vector<format::Caveat> found;
  if (launch.snapshot != nullptr) {
    for (const auto& caveat : launch.snapshot->inputs.caveats) found.push_back(*caveat);
  }
  const format::Program* program = process.program_of(process.kernel_of(launch));
  if (program == nullptr) return found;
  const auto add = [&](format::Effect effect, const char* reason) {
    found.emplace_back().effect = effect;
    found.back().reason = reason;
  };
  const ProgramTypes& types = of(*program);
  if (types.enqueues_kernels) {
    add(format::Effect::Skipped, "the program uses device-side enqueue, and device queues are not captured");
  }
  const auto is_saved = [&](const std::string& name) {
    return launch.snapshot != nullptr && !name.empty() &&
           std::ranges::any_of(launch.snapshot->inputs.regions, [&](const format::Region& region) {
             const format::Memory& memory = process.memory.at(region.memory());
             return memory.variable == name && memory.build == program->build.id;
           });
  };
  if (!std::ranges::all_of(types.program_variables, is_saved) && !is_first_of_build(process, launch)) {
    add(format::Effect::Unverified,
        "the program has program-scope variables, which earlier launches may have changed");
  }
  return found;
}

}  // namespace clc
