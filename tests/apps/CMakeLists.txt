set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# Their time goes into the drivers, so optimising them would only slow the build.
add_compile_options(-O0)

add_library(app_support STATIC support/check.cpp support/session.cpp)
target_link_libraries(app_support PUBLIC OpenCL::OpenCL Threads::Threads)

file(GLOB topics CONFIGURE_DEPENDS fidelity/*.cpp)
add_executable(fidelity ${topics})
target_link_libraries(fidelity PRIVATE app_support $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)

add_executable(random_program random_program.cpp)
target_link_libraries(random_program PRIVATE app_support)

file(GLOB topics CONFIGURE_DEPENDS host_calls/*.cpp)
add_executable(host_calls ${topics})
target_link_libraries(host_calls PRIVATE app_support)
# Its findings name lines.
target_compile_options(host_calls PRIVATE -g1)

add_executable(ordeal ordeal.cpp)
target_link_libraries(ordeal PRIVATE app_support)

add_executable(scripted scripted.cpp)
target_link_libraries(scripted PRIVATE app_support)

add_executable(partners partners.cpp)
target_link_libraries(partners PRIVATE app_support)

add_executable(growth growth.cpp)
target_link_libraries(growth PRIVATE app_support)

add_executable(chain_costs chain_costs.cpp)
target_link_libraries(chain_costs PRIVATE app_support)

add_executable(loaders loaders.cpp)

add_executable(leftovers leftovers.cpp)
target_link_libraries(leftovers PRIVATE app_support)
set_target_properties(leftovers PROPERTIES ENABLE_EXPORTS ON)
