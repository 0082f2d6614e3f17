#pragma once

#include "replay/reduce/shrinker.hpp"

// Each makes the shrinker's best smaller, as far as it can.
namespace clc::replay {

// Less the allocations that no argument names and no pointer leads to, which no correct kernel can reach.
Specimen without_unreachable(Specimen specimen);
void drop_unreachable_allocations(Shrinker& shrinker);
// Passes null in their place.
void drop_arguments(Shrinker& shrinker);
void cut_work_size(Shrinker& shrinker);
// Integers often say how much there is to do.
void cut_numbers(Shrinker& shrinker);
// Regions within `small_enough` bytes stay as they are.
void cut_data(Shrinker& shrinker, uint64_t small_enough);

// Less its other kernels, and their functions. Throws Error if the module is malformed.
std::string spirv_for_kernel(const std::string& module, const std::string& kernel);

// Makes the program one text, and takes away what its kernel does not use.
void strip_unused_code(Shrinker& shrinker);

// These are for a specimen whose code is OpenCL C, as strip_unused_code leaves it.
void cut_statements(Shrinker& shrinker);
// It leaves `seconds_to_spare` of the time.
void reduce_with_cvise(Shrinker& shrinker, double seconds_to_spare);

}  // namespace clc::replay
