# Run by CPack before it packs. It adds the licences of the code in the program, and to the tarball every shared
# library but the C library's own, with their licences.
file(GLOB_RECURSE program "${CPACK_TEMPORARY_DIRECTORY}/*profuse")
list(FILTER program INCLUDE REGEX "/bin/profuse$")
cmake_path(GET program PARENT_PATH prefix)
cmake_path(GET prefix PARENT_PATH prefix)

function(add_licence_of package)
  file(REAL_PATH "/usr/share/doc/${package}/copyright" licence)
  if(NOT EXISTS "${licence}")
    message(WARNING "The licence of ${package} was not found. Add it before you hand the package on.")
    return()
  endif()
  file(MAKE_DIRECTORY "${prefix}/share/doc/profuse/licences")
  file(COPY_FILE "${licence}" "${prefix}/share/doc/profuse/licences/${package}")
endfunction()

# Linked statically, or compiled in from headers. docs/installing.md says what each licence asks.
foreach(package IN ITEMS libabsl-dev libarchive-dev ${CPACK_PROFUSE_BOOST} libfmt-dev libiberty-dev libstdc++6 libtbb-dev
    nlohmann-json3-dev)
  add_licence_of("${package}")
endforeach()

if(NOT CPACK_GENERATOR STREQUAL "TGZ")
  return()
endif()
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread))\\.so")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE "${library}" "${prefix}/lib/profuse/${name}")
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}:")
  add_licence_of("${owner}")
endforeach()
