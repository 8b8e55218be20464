# find_package(profuse) gives the target profuse::profuse, and this function:
#
#   profuse_merge(OUTPUT file INPUTS path... [OPTIONS option...] [DEPENDS file-or-target...])
#
# It adds a custom command, which runs again when a file or directory among INPUTS gains, changes or loses a profile.
# Relative inputs are in the source directory, and a relative output in the binary directory.
include("${CMAKE_CURRENT_LIST_DIR}/profuseTargets.cmake")

function(profuse_merge)
  cmake_parse_arguments(PARSE_ARGV 0 merge "" "OUTPUT" "INPUTS;OPTIONS;DEPENDS")
  if(NOT merge_OUTPUT OR NOT merge_INPUTS OR merge_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: profuse_merge(OUTPUT file INPUTS path... [OPTIONS option...] [DEPENDS file...])")
  endif()
  cmake_path(ABSOLUTE_PATH merge_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE output)
  list(TRANSFORM merge_INPUTS PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  list(JOIN merge_INPUTS "\n1," listing)
  file(GENERATE OUTPUT "${output}.inputs" CONTENT "1,${listing}\n")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND profuse::profuse merge ${merge_OPTIONS} "--input-files=${output}.inputs" "--depfile=${output}.d" "--output=${output}"
    DEPENDS profuse::profuse "${output}.inputs" ${merge_INPUTS} ${merge_DEPENDS}
    DEPFILE "${output}.d"
    COMMENT "Merging profiles into ${merge_OUTPUT}"
    VERBATIM)
endfunction()
