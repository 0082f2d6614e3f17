#pragma once

#include "inspect/report/packing.hpp"
#include "inspect/report/replay_files.hpp"

// Source, with what clreplay found beside each line. A listing that has no room has null for its lines.
namespace clc::inspect {

// One for each launch in which a work-item was followed.
Json followed_json(const ReplayFiles& files, Budget& room);

// One for each version of each kernel whose lines were counted.
Json profiles_json(const ReplayFiles& files, Budget& room);

}  // namespace clc::inspect
