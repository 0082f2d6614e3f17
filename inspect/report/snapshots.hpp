#pragma once

#include "inspect/report/launch_list.hpp"

namespace clc::inspect {

// What launches did to their memory: ranges, plots and pictures. While room lasts, `first` come first, and
// then the kernels take turns. Those that it describes join `wanted`.
Json snapshots_json(const Capture& capture, CaptureTypes& types, std::span<const format::LaunchRef> first,
                    size_t most_bytes, LaunchList::Wanted& wanted);

}  // namespace clc::inspect
