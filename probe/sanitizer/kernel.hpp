#pragma once

#include <clang/AST/Attr.h>

#include "probe/rewriter/syntax.hpp"
#include "probe/runtime/records.h"
#include "probe/sanitizer/facts.hpp"
#include "probe/sanitizer/meetings.hpp"

namespace clc::probe {

// What the functions of a kernel share, while the sanitizer writes them.
struct Kernel {
  struct Memory {
    Region region;
    Family family = kNoFamily;
  };

  // Of one writing of all functions.
  struct Round {
    std::vector<Site> sites{1};
    std::vector<uint32_t> meetings;                       // sites
    std::set<std::pair<std::string, uint64_t>> integers;  // types whose overflow is checked, and their bits
    size_t watched_accesses = 0;
    uint32_t calls = 0;
  };

  // Its number, which is the same in each round.
  uint32_t region_for(const void* key, Region region, Family family) {
    const auto [entry, is_new] =
        region_numbers.try_emplace({key, region.parameter.has_value()}, regions.size());
    if (is_new) regions.push_back({std::move(region), family});
    return entry->second;
  }

  // With its family's layout.
  Region region(uint32_t number);

  const Program& program;
  const Request& request;
  const bool checks_all = request.scope == Scope::kEverything;
  const bool counts_arrivals = request.scope == Scope::kArrivals;
  const bool maps_touches = request.scope == Scope::kFootprint;
  const std::set<const clang::Stmt*> branches = branches_before_meetings(program);
  // A sub-group must keep its size, and a kernel can have only one hint.
  const bool runs_in_turn = request.can_run_in_turn && !program.calls_sub_group_function() &&
                            !program.functions().front().definition.hasAttr<clang::VecTypeHintAttr>();
  Facts facts;
  std::vector<Memory> regions;
  std::map<std::pair<const void*, bool>, uint32_t> region_numbers;
  uint32_t fixed_regions = 0;  // the kernel's arguments and local variables come first
  Round round;
};

}  // namespace clc::probe
