# The tools do without it.
if(NOT CMAKE_CROSSCOMPILING AND NOT CLCAPTURE_SANITIZE)
  find_package(Python3 COMPONENTS Interpreter Development.Module QUIET)
endif()
if(Python3_Development.Module_FOUND)
  find_package(pybind11 CONFIG QUIET)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "The Python module is left out: it needs Python's headers and pybind11")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python3_add_library(clcapture_python MODULE WITH_SOABI ${sources})
target_link_libraries(clcapture_python PRIVATE clc_replay clc_inspect pybind11::headers)
add_dependencies(clcapture_python clreplay-worker)
# Its C++ runtime is its own, so it shares no state with other modules that pybind11 made.
target_compile_definitions(clcapture_python PRIVATE PYBIND11_COMPILER_TYPE="_clcapture")
target_link_options(clcapture_python PRIVATE -Wl,--exclude-libs,ALL)
# Its time goes into the libraries.
target_compile_options(clcapture_python PRIVATE -O1)

set(package ${PROJECT_BINARY_DIR}/python/clcapture)
set_target_properties(clcapture_python PROPERTIES OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY ${package})
configure_file(clcapture.pyi ${package}/__init__.pyi COPYONLY)
file(TOUCH ${package}/py.typed)

# Debian's Python looks in other folders under /usr and /usr/local than under any other prefix.
install(CODE "
  set(folder python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/site-packages)
  if(\"${Python3_SITEARCH}\" MATCHES dist-packages)
    if(CMAKE_INSTALL_PREFIX MATCHES \"/usr/?$\")
      set(folder python3/dist-packages)
    elseif(CMAKE_INSTALL_PREFIX MATCHES \"^/usr/local/?$\")
      string(REPLACE site- dist- folder \${folder})
    endif()
  endif()
  set(folder \"\${CMAKE_INSTALL_PREFIX}/lib/\${folder}/clcapture\")
  file(INSTALL \"$<TARGET_FILE:clcapture_python>\" \"${package}/__init__.pyi\" \"${package}/py.typed\"
       DESTINATION \"\${folder}\")
  if(CMAKE_INSTALL_DO_STRIP)
    execute_process(COMMAND \"${CMAKE_STRIP}\" \"\$ENV{DESTDIR}\${folder}/$<TARGET_FILE_NAME:clcapture_python>\")
  endif()")
