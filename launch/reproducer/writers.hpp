#pragma once

#include "common/base/output.hpp"
#include "launch/chain/chain.hpp"
#include "launch/reproducer/launch_plan.hpp"
#include "launch/reproducer/measured_rounding.hpp"

// One for each ReproducerFormat.
namespace clc::reproducer {

void write_c_reproducer(const LaunchPlan& plan, const MeasuredRounding& rounding, OutputFolder& folder);
void write_c_reproducer(const format::Capture& capture, const Chain& chain, const Rules& rules,
                        const MeasuredRounding& rounding, OutputFolder& folder);
void write_python_reproducer(const LaunchPlan& plan, const MeasuredRounding& rounding, OutputFolder& folder);
void write_npy_arrays(const LaunchPlan& plan, OutputFolder& folder);
void write_oclgrind_simulation(const LaunchPlan& plan, OutputFolder& folder);

// As LaunchPlan::blanks.
std::vector<std::string> blanks_of(const Chain& chain);

}  // namespace clc::reproducer
