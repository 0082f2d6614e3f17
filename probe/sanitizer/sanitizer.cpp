#include "probe/sanitizer/sanitizer.hpp"

#include <bit>

#include "common/base/error.hpp"
#include "probe/runtime/text.hpp"
#include "probe/sanitizer/checker.hpp"

namespace clc::probe {
namespace {

// Past this, inlining the race checks costs more time in the compiler than it saves in the kernel.
constexpr size_t kMostInlinedWatches = 24;
constexpr int kSubGroupBits = 8;

void add_fixed_regions(Kernel& kernel) {
  Facts& facts = kernel.facts;
  const Function& entry = kernel.program.functions().front();
  kernel.regions = {{}, {{.space = CLC_GLOBAL}, facts.untraced()}};
  facts.note(facts.untraced(), {.has_marks = kernel.request.reaches_unwritten});
  Family first_buffer = kNoFamily;
  for (const clang::ParmVarDecl* parameter : entry.definition.parameters()) {
    if (!parameter->getType()->isPointerType()) continue;
    const uint32_t index = parameter->getFunctionScopeIndex();
    const uint32_t space = space_of(parameter->getType()->getPointeeType());
    const Family family = facts.pointees_of(parameter);
    kernel.region_for(parameter, {parameter->getNameAsString(), space, index}, family);
    facts.note(family,
               {.has_marks = space == CLC_LOCAL || std::ranges::count(kernel.request.unwritten, index) > 0});
    if (space != CLC_LOCAL && kernel.request.has_aliases)
      facts.unite(std::exchange(first_buffer, family), family);
  }
  for (const clang::Decl* declaration : entry.definition.decls()) {
    const auto* const variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || space_of(variable->getType()) != CLC_LOCAL) continue;
    const uint64_t size = entry.unit.context->getTypeSizeInChars(variable->getType()).getQuantity();
    kernel.region_for(variable, {variable->getNameAsString(), CLC_LOCAL, {}, size},
                      facts.memory_of(variable));
    facts.note(facts.memory_of(variable), {.has_marks = true});
  }
  kernel.fixed_regions = kernel.regions.size();
}

// A pointer that nothing traces may lead to any memory that work-items share.
void unite_with_untraced(Kernel& kernel) {
  for (const auto& [region, family] : kernel.regions) {
    if (region.space == CLC_GLOBAL || region.space == CLC_LOCAL)
      kernel.facts.unite(kernel.facts.untraced(), family);
  }
}

std::string prelude_of(Kernel& kernel) {
  const Facts& facts = kernel.facts;
  const Kernel::Round& round = kernel.round;
  std::string text;
  const auto define = [&](const char* name, uint64_t value) {
    text += fmt::format("#define CLC_{} {}\n", name, value);
  };
  if (facts.has(Facts::kHasSubGroupBarrier))
    text += "#ifdef cl_khr_subgroups\n#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n#endif\n";
  define("SITE_BITS", std::bit_width(round.sites.size()));
  define("SUB_GROUP_BITS", facts.has(Facts::kHasSubGroupBarrier) ? kSubGroupBits : 0);
  define("COUNTED_BARRIERS", round.meetings.size());
  define("RECORDS_BRANCHES", facts.has(Facts::kRecordsBranches));
  define("SYNCHRONIZES_BY_ATOMICS", facts.has(Facts::kReleases) && facts.has(Facts::kAcquires));
  define("INLINES_RACES", round.watched_accesses <= kMostInlinedWatches);
  define("MAPS_TOUCHES", kernel.maps_touches);
  define("IS_ON_CPU", kernel.request.can_run_in_turn);
  define("RUNS_IN_TURN", kernel.runs_in_turn);
  define("TELLS_LOCAL_SIZE", kernel.request.tells_local_size);
  define("HAS_GENERIC",
         kernel.program.functions().front().unit.context->getLangOpts().OpenCLGenericAddressSpace);
  define("HAS_PROGRAM_VARIABLES", kernel.program.has_global_variables());
  define("FOLLOWS_UNTRACED", facts.has(Facts::kFollowsUntraced));
  define("FIXED_REGIONS", kernel.fixed_regions);
  define("UNTRACED_SHIFT", kernel.region(CLC_UNTRACED_REGION).shift);
  define("UNTRACED_WORDS", kernel.region(CLC_UNTRACED_REGION).cell_words);
  text += sanitizer_runtime();
  for (const auto& [type, bits] : round.integers)
    text += fmt::format("CLC_SIGNED({}, CLC_{}, {})\n", type,
                        std::isdigit(type.back()) != 0 ? "VECTOR" : "SCALAR", bits - 1);
  text += "CLC_INLINE void clc_leave(CLC_CONTEXT) {\nclc_end(clc);\n";
  for (size_t number = 0; number < round.meetings.size(); ++number)
    text += call_of("clc_compare_arrivals", "clc", number, round.meetings[number]) + ";\n";
  return text + "}\n";
}

}  // namespace

Region Kernel::region(uint32_t number) {
  Region laid_out = regions[number].region;
  const Usage usage = facts.usage(regions[number].family);
  laid_out.shift = std::countr_zero(usage.granule);
  laid_out.cell_words = !checks_all || !usage.is_written ? 0 : usage.has_atomics ? 10 : usage.is_read ? 6 : 2;
  // A store through its escaped address may not find a variable's marks.
  const bool is_lost =
      usage.has_escaped && facts.has(Facts::kFollowsUntraced) && laid_out.space != CLC_GLOBAL;
  laid_out.has_marks = checks_all && usage.has_marks && !is_lost;
  return laid_out;
}

Probed sanitize(const Program& program, const Request& request) {
  Kernel kernel{program, request};
  add_fixed_regions(kernel);
  std::vector<ProbedFunction> functions;
  for (int round = 0; kernel.facts.take_growth() || round < 2; ++round) {
    kernel.round = {};
    functions.clear();
    for (const Function& function : program.functions())
      functions.push_back(Checker(kernel, function).write());
    if (kernel.facts.has(Facts::kFollowsUntraced)) unite_with_untraced(kernel);
  }
  if (kernel.round.sites.size() >= CLC_NEVER_WRITTEN)
    fail("it has {} places to check, and the limit is {}", kernel.round.sites.size(), CLC_NEVER_WRITTEN - 1);

  const Facts& facts = kernel.facts;
  Probed probed{.units = program.written(prelude_of(kernel), functions),
                .sites = kernel.round.sites,
                .follows_untraced = facts.has(Facts::kFollowsUntraced),
                .needs_group_words = facts.has(Facts::kRecordsBranches) || facts.has(Facts::kAcquires) ||
                                     kernel.counts_arrivals,
                .records_branches = facts.has(Facts::kRecordsBranches),
                .uses_atomics = facts.has(Facts::kUsesAtomics),
                .counted_barriers = static_cast<uint32_t>(kernel.round.meetings.size())};
  for (uint32_t number = 0; number < kernel.regions.size(); ++number)
    probed.regions.push_back(kernel.region(number));
  return probed;
}

}  // namespace clc::probe
