clcapture_library(clc_launcher clc_options clc_host CLI11::CLI11)
add_executable(clcapture main.cpp)
target_link_libraries(clcapture PRIVATE clc_launcher)
add_dependencies(clcapture clcapture_layer clcapture_preload clcapture-signature clreplay signal-witness)

clcapture_helper(signal-witness witness/main.cpp)
