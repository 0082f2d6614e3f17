find_package(GTest REQUIRED)
include(GoogleTest)

# A test program for each subfolder, linked with the library of the same name.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE clc_${folder} GTest::gmock GTest::gtest_main)
  # Optimising the assertions would take longer than running them.
  target_compile_options(${folder}_test PRIVATE -O0)
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${folder}_test TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST)
endforeach()

target_link_libraries(replay_test PRIVATE clc_replay_worker)
add_dependencies(replay_test clcapture clreplay-worker vector_add)
target_link_libraries(frontend_test PRIVATE clc_spirv)
set_target_properties(frontend_test PROPERTIES CLCAPTURE_SHARED_RUNTIME ON)
