#pragma once

#include <functional>

#include "format/read/capture.hpp"
#include "inspect/model/filter.hpp"

namespace clc::inspect {

using format::Capture;
using format::Id;
using format::Launch;
using format::Process;

// One line on stderr.
void note(std::string_view text);

// Says on stderr what the capture lacks.
void note_warnings(const Capture& capture);

// Throws Error if the filter names a process that is not there.
std::vector<const Process*> selected_processes(const Capture& capture, const Filter& filter);

void for_each_selected(const Process& process, const Filter& filter,
                       const std::function<void(const Launch&)>& visit);

// Throws Error if the filter leaves no launch, which is likelier a slip than a question.
void require_selected_launch(const Capture& capture, const Filter& filter);

}  // namespace clc::inspect
