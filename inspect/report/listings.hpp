#pragma once

#include "inspect/report/packing.hpp"
#include "inspect/report/replay_files.hpp"

// What clreplay found, line by line. A listing that has no room has null for its lines.
namespace clc::inspect {

// One for each line that a finding or an explanation names.
Json marks_json(const ReplayFiles& files, Sources& sources, Budget& room);

// One for each launch in which a work-item was followed.
Json followed_json(const ReplayFiles& files, Sources& sources, Budget& room);

// One for each version of each kernel whose lines were counted.
Json profiles_json(const ReplayFiles& files, Sources& sources, Budget& room);

}  // namespace clc::inspect
