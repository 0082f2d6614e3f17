clcapture_library(clc_launcher clc_options clc_launch CLI11::CLI11)
add_executable(clcapture main.cpp)
target_link_libraries(clcapture PRIVATE clc_launcher)
add_dependencies(clcapture clcapture_layer clcapture-signature signal-witness)

add_executable(signal-witness witness/main.cpp)
set_target_properties(signal-witness PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/clcapture)
