#pragma once

namespace clc::layer {

// Whether this thread is inside an ITT task whose name matches --task.
bool is_inside_chosen_task();

}  // namespace clc::layer
