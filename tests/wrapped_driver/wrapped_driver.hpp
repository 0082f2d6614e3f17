// The start of a driver for tests that is laid over a real one.
#pragma once

#include <CL/cl_icd.h>

namespace wrapped_driver {

// The real driver's own functions, and the table that applications call.
inline cl_icd_dispatch real;
inline cl_icd_dispatch* table = nullptr;
inline cl_platform_id platform = nullptr;

// Each such driver defines these: the variable that names the real driver's library, and what it does once
// that is loaded.
extern const char* const kVariableOfDriver;
void change_table();

}  // namespace wrapped_driver
