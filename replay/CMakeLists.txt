add_subdirectory(worker)
clcapture_library(clc_replay clc_replay_worker)

add_executable(clreplay main.cpp)
target_link_libraries(clreplay PRIVATE clc_replay CLI11::CLI11)
