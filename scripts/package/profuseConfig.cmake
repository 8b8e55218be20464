# find_package(profuse) gives the target profuse::profuse, and this function:
#
#   profuse_merge(OUTPUT path [INPUTS path...] [ROOTS directory...] [OPTIONS option...] [DEPENDS file-or-target...])
#
# It adds a custom command, which runs again when a file or directory among INPUTS gains, changes or loses a profile.
# Relative inputs are in the source directory, and a relative output in the binary directory. The inputs need not exist
# until DEPENDS has been built. Each child of one of ROOTS is a root of .gcda files, for which OUTPUT is a directory.

# Run as a script during the build, this file describes the profiles in a listing. The stamp changes only if they did.
if(CMAKE_SCRIPT_MODE_FILE AND DEFINED PROFUSE_STAMP)
  file(STRINGS "${PROFUSE_STAMP}.inputs" paths ENCODING UTF-8)
  list(TRANSFORM paths REPLACE "^[0-9]+,(.*)" "\\1")
  file(WRITE "${PROFUSE_STAMP}.new" "")
  foreach(path IN LISTS paths)
    file(TIMESTAMP "${path}" time "%s.%f" UTC)
    file(APPEND "${PROFUSE_STAMP}.new" "${time} ${path}\n")
  endforeach()
  file(COPY_FILE "${PROFUSE_STAMP}.new" "${PROFUSE_STAMP}" ONLY_IF_DIFFERENT)
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/profuseTargets.cmake")

# A build tool refuses to start if a dependency neither exists nor has a rule, so only the inputs that have one are
# declared. The depfile covers the others. What a generator expression stands for is not yet known.
function(_profuse_depend_on_generated output inputs depends)
  foreach(input IN LISTS inputs)
    get_property(is_generated SOURCE "${input}" PROPERTY GENERATED)
    if(is_generated OR (input MATCHES "\\$<" AND NOT depends))
      add_custom_command(OUTPUT "${output}" APPEND DEPENDS "${input}")
    endif()
  endforeach()
endfunction()

# A build tool decides what is out of date before any custom target has run. So after one that may have trained, the
# profiles are looked at again.
function(_profuse_add_stamp stamp arguments depends)
  set(triggers)
  foreach(name IN LISTS depends)
    if(name MATCHES "^[A-Za-z0-9_.+-]+$")
      set(is_custom "$<STREQUAL:$<TARGET_PROPERTY:${name},TYPE>,UTILITY>")
      list(APPEND triggers "$<$<TARGET_EXISTS:${name}>:$<${is_custom}:${stamp}.always>>")
    endif()
  endforeach()
  add_custom_command(OUTPUT "${stamp}.always" COMMAND "${CMAKE_COMMAND}" -E true COMMENT "" VERBATIM)
  set_property(SOURCE "${stamp}.always" PROPERTY SYMBOLIC ON)
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND profuse::profuse merge ${arguments} --dump-input-file-list > "${stamp}.inputs"
    COMMAND "${CMAKE_COMMAND}" "-DPROFUSE_STAMP=${stamp}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${depends} ${triggers}
    COMMENT "Looking for new profiles"
    VERBATIM)
endfunction()

function(profuse_merge)
  cmake_parse_arguments(PARSE_ARGV 0 merge "" "OUTPUT" "INPUTS;ROOTS;OPTIONS;DEPENDS")
  if(NOT merge_OUTPUT OR NOT (merge_INPUTS OR merge_ROOTS) OR merge_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: profuse_merge(OUTPUT path [INPUTS path...] [ROOTS directory...] [OPTIONS option...] [DEPENDS file-or-target...])")
  endif()
  cmake_path(ABSOLUTE_PATH merge_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE output)
  list(TRANSFORM merge_INPUTS PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  list(TRANSFORM merge_INPUTS PREPEND "1," OUTPUT_VARIABLE lines)
  list(JOIN lines "\n" listing)
  file(GENERATE OUTPUT "${output}.inputs" CONTENT "${listing}\n")
  list(TRANSFORM merge_ROOTS PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" REGEX "^[^/]")
  list(TRANSFORM merge_ROOTS PREPEND "--roots=1,")
  set(arguments "${merge_OPTIONS}" ${merge_ROOTS} "--input-files=${output}.inputs" "--depfile=${output}.d" "--output=${output}")

  set(stamp)
  if(merge_DEPENDS)
    string(MD5 name "${output}")
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/profuse-${name}")
    _profuse_add_stamp("${stamp}" "${arguments}" "${merge_DEPENDS}")
  endif()
  add_custom_command(
    OUTPUT "${output}"
    COMMAND profuse::profuse merge ${arguments}
    DEPENDS profuse::profuse "${output}.inputs" ${merge_DEPENDS} ${stamp}
    DEPFILE "${output}.d"
    COMMENT "Merging profiles into ${merge_OUTPUT}"
    VERBATIM)

  # An input's rule may come later in the directory. EVAL fixes the values of the arguments now.
  foreach(waiting IN ITEMS "${output}" ${stamp})
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _profuse_depend_on_generated
      [==[${waiting}]==] [==[${merge_INPUTS}]==] [==[${merge_DEPENDS}]==])")
  endforeach()
endfunction()
