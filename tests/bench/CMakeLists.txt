set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(program workloads launch_loop one_allocation)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE OpenCL::OpenCL Threads::Threads)
endforeach()

add_executable(hash_pass hash_pass.cpp)
target_link_libraries(hash_pass PRIVATE clc_common)

add_library(idle_driver MODULE idle_driver.cpp)
target_link_options(idle_driver PRIVATE -Wl,-Bsymbolic)
