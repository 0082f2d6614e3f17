# Nothing else in replay calls OpenCL.
clcapture_library(clc_replay_worker clc_replay_engine OpenCL::OpenCL FOLDERS chain)

add_executable(clreplay-worker main.cpp)
target_link_libraries(clreplay-worker PRIVATE clc_replay_worker)
set_target_properties(clreplay-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/clcapture)
