#pragma once

#include "inspect/report/launch_list.hpp"
#include "inspect/report/sources.hpp"
#include "inspect/summary/profile.hpp"

namespace clc::inspect {

// For each kernel, the costliest first while room lasts: its durations, callers and builds.
// The launches that it points to join `wanted`, and its programs `sources`.
Json kernel_details_json(const Capture& capture, const Profile& profile, size_t most_kernels,
                         size_t most_bytes, LaunchList::Wanted& wanted, Sources& sources);

}  // namespace clc::inspect
