#pragma once

#include "launch/chain/chain.hpp"

// What follows from a chain's checks, once all of its steps stand.
namespace clc {

// Moves each final check of memory that the application released to the step of that release, or to the
// memory's last use if that is later. `host_ns` has an entry for each step: when its command was enqueued.
void move_checks_to_releases(Chain& chain, std::span<const uint64_t> host_ns);

// The numbers of the launches none of whose memory leads to a check.
std::set<uint64_t> unchecked_launches(const Chain& chain);

}  // namespace clc
