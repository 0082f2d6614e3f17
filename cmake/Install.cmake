# The installed tree, and the Debian package of it. The tools find each other from their own place
# (common/base/installation.hpp), so the folders' names are fixed, and the tree can be moved.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(tools clcapture clreplay clinspect)
install(TARGETS ${tools} DESTINATION bin)
install(TARGETS clcapture_layer DESTINATION lib)
install(TARGETS clcapture-frontend clcapture-signature clreplay-worker signal-witness DESTINATION libexec/clcapture)
# libclang need not be on the system's search path.
set_target_properties(clcapture-frontend PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

find_program(MANUALS_PYTHON python3 HINTS /usr/bin REQUIRED)
set(manuals ${PROJECT_BINARY_DIR}/manuals)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/manuals/*.py)
foreach(tool IN LISTS tools)
  add_custom_command(
    OUTPUT ${manuals}/${tool}.1 ${manuals}/${tool}.bash ${manuals}/_${tool}
    COMMAND ${MANUALS_PYTHON} -B ${PROJECT_SOURCE_DIR}/scripts/manuals/generate.py $<TARGET_FILE:${tool}>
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

install(FILES README.md DESTINATION share/doc/clcapture)
install(DIRECTORY docs DESTINATION share/doc/clcapture)
install(FILES format/schema/journal.fbs DESTINATION share/doc/clcapture/format/schema)

# Code from these Debian packages ends up inside the tools, so its notices go with them.
file(GLOB d3_parts LIST_DIRECTORIES true RELATIVE /usr/share/doc /usr/share/doc/node-d3-*)
foreach(package IN ITEMS node-d3 ${d3_parts} libjs-highlight.js libcli11-dev libclang-common-15-dev libdtl-dev
                         libflatbuffers-dev libfmt-dev libtomlplusplus-dev libxxhash-dev libzstd-dev
                         nlohmann-json3-dev spirv-tools)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  if(EXISTS ${notice})
    install(FILES ${notice} DESTINATION share/doc/clcapture/third-party RENAME ${package}.txt)
  else()
    message(WARNING "${notice} is missing, so an installation will lack that notice")
  endif()
endforeach()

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
# --callstacks opens libdw at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libdw1)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "oclgrind, cvise")
include(CPack)
