cmake_minimum_required(VERSION 3.25)
project(clcapture VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Capture OpenCL kernels from any application and replay them anywhere")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(BUILD_TESTING "Build the tests and benchmarks" ON)
set(CLCAPTURE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Embed.cmake)

add_subdirectory(common)
add_subdirectory(format)
add_subdirectory(frontend)
add_subdirectory(probe)
add_subdirectory(launch)
add_subdirectory(results)
add_subdirectory(host)
add_subdirectory(icd_layer)
add_subdirectory(replay)
add_subdirectory(inspect)
add_subdirectory(python)
add_subdirectory(samples)

include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
