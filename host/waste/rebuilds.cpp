#include <set>

#include "common/base/text.hpp"
#include "host/waste/waste.hpp"

namespace clc::host {
namespace {

Finding describe_rebuild(Subject& subject, const format::Program& program, uint64_t count) {
  constexpr size_t kMostKernelsNamed = 3;
  const format::Process& process = subject.process;
  const format::Build& build = program.build;
  const char* const call = build.origin == format::Origin::Linked ? "clLinkProgram"
                           : build.compile_only                   ? "clCompileProgram"
                                                                  : "clBuildProgram";
  Finding found = subject.finding(FindingKind::kRebuild, call_site(process, call, build.stack));
  std::vector<std::string> kernels;
  for (const auto& [id, kernel] : process.kernels) {
    const format::Program* const own = process.program_of(kernel);
    if (own == nullptr || own->key != program.key ||
        std::ranges::count(kernels, display_name(kernel.name)) > 0)
      continue;
    if (kernels.empty()) found.kernel = kernel.name;
    if (kernels.size() < kMostKernelsNamed) kernels.push_back(display_name(kernel.name));
  }
  found.message =
      fmt::format("program {}{} is built {}, with the same source and options", program.id(),
                  kernels.empty() ? "" : " (" + join(kernels, ", ") + ")", count_of(count, "more time"));
  found.advice = "build it once, and keep the cl_program or its kernels";
  return found;
}

}  // namespace

void tally_rebuilds(Subject& subject, WasteTally& into) {
  std::set<std::tuple<std::string, std::vector<format::Id>, bool>> built;
  for (const auto& entry : subject.process.programs) {
    const format::Program& program = entry.second;
    if (!program.result || program.result->status != 0 ||
        built.emplace(program.key, program.build.devices, program.build.compile_only).second)
      continue;
    add_waste(into, FindingKind::kRebuild, program.key,
              {static_cast<double>(program.result->duration_ns), 1,
               [&](uint64_t count) { return describe_rebuild(subject, program, count); }});
  }
}

}  // namespace clc::host
