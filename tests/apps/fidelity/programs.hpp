#pragma once

#include "tests/apps/fidelity/cases.hpp"

// Launches, expects and checks the program's `add(global uint* data)`, which must add `amount` to data[0].
void run_add(Session& cl, cl_program program, cl_uint amount);
