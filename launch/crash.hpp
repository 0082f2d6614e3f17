#pragma once

#include "launch/blame.hpp"

namespace clc {

// How a run went wrong. When one rank fails, the others are stopped in the middle of launches that are sound.
struct Crash {
  explicit Crash(const format::Capture& capture);

  std::string failure;        // "rank 1 ended by signal 11, ..."; empty if no launcher saw one
  int first_rank = -1;        // the one that failed first, where that is known and there are several
  std::vector<Blame> blames;  // those of that rank, or else all, in the order in which their records end
  std::vector<Blame> later;   // those of the other ranks
};

// "140 (relax), 141 (scatter)", or for many, "30 of relax, 29 of scatter".
std::string candidates_text(const Blame& blame);

// For a terminal, with at most that many processes named.
std::vector<std::string> crash_lines(const format::Capture& capture, const Crash& crash,
                                     size_t most_processes);

}  // namespace clc
