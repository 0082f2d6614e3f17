#pragma once

#include "inspect/model/selection.hpp"

namespace clc::inspect {

// Every ITT task of one name under one parent. Its times leave capture's own work out.
struct PhaseRow {
  std::string name;
  size_t parent = 0;  // 1 + its row, or 0
  size_t depth = 0;
  uint64_t calls = 0;
  uint64_t inclusive_ns = 0;
  uint64_t exclusive_ns = 0;
  uint64_t launches = 0;  // nested phases' included, as in device_ns
  uint64_t device_ns = 0;
};

class PhaseTally {
 public:
  void begin_process(const Process& process);
  // Of the process last begun.
  void add_launch(const Launch& launch, uint64_t device_ns);
  // Each phase is followed by those within it, in the order in which they first began.
  std::vector<PhaseRow> finish();

 private:
  std::vector<PhaseRow> rows_;
  std::map<std::pair<size_t, std::string>, size_t> row_by_parent_and_name_;
  std::vector<size_t> row_of_phase_;
};

}  // namespace clc::inspect
