#pragma once

#include <set>

#include "format/read/content_reader.hpp"
#include "inspect/diff/align.hpp"
#include "inspect/model/selection.hpp"

namespace clc::inspect {

// How an argument's memory overlaps that of an earlier one.
struct Overlap {
  size_t argument = 0;
  int64_t distance = 0;  // in bytes, from that argument's start

  bool operator==(const Overlap&) const = default;
};

std::optional<Overlap> overlap_of(const Process& process, const std::vector<format::Argument>& arguments,
                                  size_t index);

// A hash of what an argument means to the kernel, with no handle or address in it.
uint64_t fingerprint(const Process& process, const std::vector<format::Argument>& arguments, size_t index);

// The keys of the builds that a process ran.
std::set<std::string> build_keys(const Process& process);

// A build tells launches apart only if it is in `shared_builds`, so that an edited kernel still aligns.
std::vector<AlignmentKeys> alignment_keys(const Process& process, const format::ContentReader& reader,
                                          const std::vector<const Launch*>& launches,
                                          const std::set<std::string>& shared_builds);

}  // namespace clc::inspect
