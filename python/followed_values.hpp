#pragma once

#include "python/values.hpp"

namespace clc::python {

// From the `values` of a result: an array for each name, with a row for each value.
py::dict arrays_of_values(const py::list& steps);

}  // namespace clc::python
