#pragma once

#include <set>

#include "host/faults/conflicts.hpp"

// Each of these adds what it finds in one process.
namespace clc::host {

// Runs some launches with probes. Those that it cannot run are left out.
using FootprintFinder = std::function<Footprints(const format::Process&, const std::set<uint64_t>& launches)>;

// Commands that nothing orders, or that use memory which is mapped or being freed. `find` may be null.
// Throws TooTangled.
void find_misordered(Subject& subject, const FootprintFinder& find, Findings& into);

// What the layer saw become of the host's memory. Returns how many transfers it could not watch.
uint64_t find_changed_memory(Subject& subject, Findings& into);

void find_released_arguments(Subject& subject, Findings& into);
CallSite site_of_release(const format::Process& process, format::Id memory);
constexpr const char* kReleaseLater =
    "a kernel does not retain its arguments, so release the memory after the last launch that takes it is "
    "enqueued, or set "
    "the argument again";

// Gives a kernel's access to no memory of its launch the host's cause, if that is one: the allocation there
// was freed, or never declared.
void blame_the_host(const format::Process& process, Finding& finding);

}  // namespace clc::host
