# Nothing else in replay calls OpenCL.
clcapture_library(clc_replay_worker clc_replay_trail clc_probe FOLDERS rounding sanitizer values costs)
# It defines OpenCL's functions with other parameters than the headers declare.
set_source_files_properties(opencl_library.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

clcapture_helper(clreplay-worker main.cpp)
target_link_libraries(clreplay-worker PRIVATE clc_replay_worker)
