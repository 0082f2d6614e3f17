# The installed tree, and the Debian package of it. The tools find each other from their own place
# (common/base/installation.hpp), so the folders' names are fixed, and the tree can be moved.
set(tools clcapture clreplay clinspect)
install(TARGETS ${tools} DESTINATION bin)
install(TARGETS clcapture_layer DESTINATION lib)
install(TARGETS clcapture_preload DESTINATION lib/clcapture)

set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/manuals/*.py)
foreach(tool IN LISTS tools)
  # They are made from --help, which takes running the tool.
  if(CMAKE_CROSSCOMPILING)
    break()
  endif()
  add_custom_command(
    OUTPUT ${manuals}/${tool}.1 ${manuals}/${tool}.bash ${manuals}/_${tool}
    COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/scripts/manuals/generate.py $<TARGET_FILE:${tool}>
            ${manuals}
    DEPENDS ${tool} ${generator}
    VERBATIM)
  list(APPEND pages ${manuals}/${tool}.1)
  install(FILES ${manuals}/${tool}.1 DESTINATION share/man/man1)
  install(FILES ${manuals}/${tool}.bash DESTINATION share/bash-completion/completions RENAME ${tool})
  # Under /usr, Debian's zsh looks in another folder than under any other prefix.
  install(CODE "
    set(zsh_folder site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\")
      set(zsh_folder vendor-completions)
    endif()
    file(INSTALL \"${manuals}/_${tool}\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/\${zsh_folder}\")")
endforeach()
add_custom_target(clc_manuals ALL DEPENDS ${pages})

install(FILES README.md CHANGELOG.md DESTINATION share/doc/clcapture)
install(DIRECTORY docs DESTINATION share/doc/clcapture)
install(FILES format/schema/journal.fbs format/schema/packed.hpp format/schema/host_calls.hpp
        DESTINATION share/doc/clcapture/format/schema)
# The manual's commands use these. They stay out of share/doc, which small systems leave out.
install(TARGETS clcapture-sample DESTINATION bin)
install(FILES samples/denoise.cl samples/explore_capture.py samples/missing_event.py samples/pairwise_distances.py
        DESTINATION share/clcapture/samples)

# All that is installed, without the tests: with Ninja, cpack builds nothing itself.
add_custom_target(clc_package)
add_dependencies(clc_package clc_manuals clcapture-sample ${tools})
if(TARGET clcapture_python)
  add_dependencies(clc_package clcapture_python)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Notices.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The clcapture project")
set(CPACK_PACKAGE_DESCRIPTION "\
clcapture records the OpenCL kernel launches of an unmodified application.
clreplay verifies, benchmarks and tunes them on any device, and clinspect
summarises, compares and exports captures.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libdw1, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "oclgrind, cvise, python3-numpy, python3-pyopencl")
include(CPack)
