add_subdirectory(engine)
add_subdirectory(trail)
add_subdirectory(worker)
clcapture_library(clc_replay clc_replay_trail clc_reproducer clc_host
                  FOLDERS plan follow lines save sanitize verify bench explain tune reduce api)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(clreplay ${sources})
target_link_libraries(clreplay PRIVATE clc_replay CLI11::CLI11)
add_dependencies(clreplay clreplay-worker)

clcapture_helper(clcapture-allowances allowances/main.cpp)
target_link_libraries(clcapture-allowances PRIVATE clc_replay_engine)
add_dependencies(clcapture-allowances clreplay-worker)
add_dependencies(clreplay clcapture-allowances)
