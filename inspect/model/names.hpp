#pragma once

#include "inspect/model/selection.hpp"

// The words that every command uses for what a capture holds.
namespace clc::inspect {

const char* name_of(format::State state);
const char* name_of(format::Origin origin);
const char* name_of(format::TransferKind kind);
const char* name_of(format::ObjectKind kind);
const char* name_of(format::Ending ending);
const char* name_of(format::Effect effect);

// "process 2", or "process 2 (rank 1)".
std::string label_of(const Process& process);

// The command that shows this launch.
std::string show_command(const Capture& capture, format::LaunchRef launch);

// The launcher's command, or else the first process's.
std::string command_of(const Capture& capture);

// "1024x1024 / 16x16"
std::string work_size_of(const format::Site& site);

// Outermost first; empty if none was recorded.
std::vector<std::string> call_path(const Process& process, const format::Site& site);
// The ITT tasks around a launch, outermost first. `phase` is as in Launch.
std::vector<std::string> phase_path(const Process& process, uint32_t phase);

}  // namespace clc::inspect
