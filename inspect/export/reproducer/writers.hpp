#pragma once

#include "inspect/export/reproducer/launch_plan.hpp"
#include "inspect/export/reproducer/output_folder.hpp"

// One for each ReproducerFormat.
namespace clc::inspect {

void write_c_reproducer(const LaunchPlan& plan, OutputFolder& folder);
void write_python_reproducer(const LaunchPlan& plan, OutputFolder& folder);
void write_npy_arrays(const LaunchPlan& plan, OutputFolder& folder);
void write_oclgrind_simulation(const LaunchPlan& plan, OutputFolder& folder);

}  // namespace clc::inspect
