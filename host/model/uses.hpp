#pragma once

#include <unordered_set>

#include "host/model/subject.hpp"
#include "launch/footprint.hpp"

namespace clc::host {

// By launch.
using Footprints = std::map<uint64_t, Footprint>;
using Allocations = std::unordered_set<format::Id>;

// Bytes that a call may use. The host's own are allocation 0.
struct Use {
  Stretch bytes;
  Stretch object;  // the buffer or image that it goes through; of SVM and USM, the bytes again
  const format::Launch* launch = nullptr;
  int argument = -1;
  bool writes = false;
  bool is_certain = false;
  bool frees = false;
  bool is_undeclared = false;
};

// Tells what each call does with some allocations: a launch by its footprint, or else by what it may do.
class UseReader {
 public:
  // With no `wanted`, it tells of all, and takes no heed of types.
  UseReader(Subject& subject, const Allocations* wanted, const Footprints& footprints);

  // Valid until the next call.
  const std::vector<Use>& uses_of(CallNumber call);

 private:
  bool is_wanted(format::Id allocation) const { return wanted_ == nullptr || wanted_->contains(allocation); }
  void add_listed(const format::MemoryUse& listed, const format::Launch* launch);
  void add_arguments(const format::Launch& launch);
  void narrow_to(const Footprint& footprint, bool is_own, size_t first);

  Subject& subject_;
  const format::Process& process_ = subject_.process;
  const Allocations* const wanted_;
  const Footprints& footprints_;
  // A launch with the same sizes and arguments most likely touches the same bytes.
  std::unordered_map<uint64_t, const Footprint*> by_likeness_;
  std::vector<Use> uses_;
  std::vector<format::Argument> arguments_;
};

// Those whose commands one queue in order does not keep apart, or that are mapped or freed.
Allocations contested_allocations(Subject& subject);

}  // namespace clc::host
