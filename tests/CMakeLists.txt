add_subdirectory(unit)
add_subdirectory(apps)
add_subdirectory(wrapped_driver)
add_subdirectory(gpu_like)
add_subdirectory(faulty)
add_subdirectory(caching)
add_subdirectory(bench)
add_subdirectory(fuzz)

# One CTest test for each file. Debian's Python is the one that has pytest, PyOpenCL and OpenCV.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB end_to_end CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file IN LISTS end_to_end)
  cmake_path(GET file STEM name)
  string(REPLACE test_ e2e. name ${name})
  add_test(NAME ${name} COMMAND ${TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT CLCAPTURE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 10800)
endforeach()
# These take longest, so they start first.
set_tests_properties(e2e.fidelity e2e.verdicts e2e.studies e2e.sanitizer_uses e2e.rounding e2e.reproducers e2e.replay
                     e2e.replay_lab PROPERTIES COST 1000)
