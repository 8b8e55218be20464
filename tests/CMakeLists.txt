find_package(doctest REQUIRED)
# doctest 2.5 would name tests by their line under clang 22 and later, and lines repeat in a unity build.
add_compile_definitions(DOCTEST_COUNTER=__COUNTER__)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# Tests spend their time in the product, so optimising them would only slow the build. Compilers refuse a header that
# was precompiled with optimisation in such a file.
function(profuse_skip_optimising target)
  if(CMAKE_BUILD_TYPE MATCHES "Rel")
    target_compile_options(${target} PRIVATE -O0)
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(profuse_test_support STATIC ${support_sources})
profuse_speed_up_build(profuse_test_support)
profuse_uses_gzip_filter(support/files.cc)
target_link_libraries(profuse_test_support PUBLIC profuse_pipeline PkgConfig::zstd PRIVATE Boost::iostreams)

# The binary that the generated heap dumps are from. Its build id spells "heap-app".
add_library(profuse_heap_program MODULE support/heap_program/program.cc)
set_target_properties(profuse_heap_program PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_compile_options(profuse_heap_program PRIVATE -O0 -g -fno-sanitize=all)
target_link_options(profuse_heap_program PRIVATE -nostdlib -fno-sanitize=all
  LINKER:--build-id=0x686561702d617070,-z,noseparate-code,-z,max-page-size=0x1000,-Ttext-segment=0x1000)
add_dependencies(profuse_test_support profuse_heap_program)

# Writes synthetic profiles for the end-to-end tests and the benchmark corpora.
add_executable(profuse_generate generate/main.cc generate/large_programs.cc)
profuse_speed_up_build(profuse_generate)
target_link_libraries(profuse_generate PRIVATE profuse_test_support)

if(PROFUSE_SANITIZE MATCHES "address" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(profuse_fuzzer fuzz/fuzzer.cc fuzz/containers.cc)
  target_link_options(profuse_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # So that the linter finds its compile commands.
  add_library(profuse_fuzzer OBJECT EXCLUDE_FROM_ALL fuzz/fuzzer.cc fuzz/containers.cc)
endif()
profuse_speed_up_build(profuse_fuzzer)
# The seeds are written with the shared libarchive, because the writers of the static one need libxml2.
target_link_libraries(profuse_fuzzer PRIVATE ${archive_LINK_LIBRARIES} profuse_test_support profuse_cli)

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cc)
add_executable(profuse_tests main.cc ${unit_tests})
target_link_libraries(profuse_tests PRIVATE profuse_test_support profuse_cli doctest::doctest)
profuse_speed_up_build(profuse_tests)
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
profuse_skip_optimising(profuse_tests)
foreach(source IN LISTS unit_tests)
  string(REPLACE "_test.cc" "" name "${source}")
  add_test(NAME "${name}" COMMAND profuse_tests "--source-file=*/${source}")
  set_tests_properties("${name}" PROPERTIES LABELS quick FAIL_REGULAR_EXPRESSION "assertions: +0 ")
endforeach()

# profuse with one more family. The only change to the product is one more line in a copy of its list of families.
set(families "${PROJECT_SOURCE_DIR}/pipeline/families.cc")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${families}")
file(READ "${families}" text)
string(REPLACE "  /* end" "  FAMILY(toy) \\\n  /* end" text "${text}")
file(GENERATE OUTPUT families_with_toy.cc CONTENT "${text}")
add_executable(profuse_toy toy/family.cc "${CMAKE_CURRENT_BINARY_DIR}/families_with_toy.cc")
profuse_speed_up_build(profuse_toy)
profuse_skip_optimising(profuse_toy)
target_link_libraries(profuse_toy PRIVATE profuse_main)

# Only ThreadSanitizer can judge these. Other builds compile them when asked to, as the linter does.
add_executable(profuse_races EXCLUDE_FROM_ALL threads/races.cc)
profuse_speed_up_build(profuse_races)
target_link_libraries(profuse_races PRIVATE profuse_test_support doctest::doctest)
if(PROFUSE_SANITIZE MATCHES "thread")
  add_test(NAME threads/merges COMMAND profuse_races)
  # oneTBB constructs atomics in one task and uses them in another, with only its own library to order the two.
  set_tests_properties(threads/merges PROPERTIES ENVIRONMENT "TSAN_OPTIONS=report_atomic_races=0;PROFUSE_PROCESSORS=1024")
  foreach(place IN ITEMS "a loop" "the graph")
    string(REGEX REPLACE ".* " "threads/planted_in_" name "${place}")
    add_test(NAME "${name}" COMMAND profuse_races --no-skip "--test-case=planted in ${place}")
    set_tests_properties("${name}" PROPERTIES PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race [^\n]*Race::run" TIMEOUT 120
      ENVIRONMENT PROFUSE_PROCESSORS=1024)
  endforeach()
endif()

# cli/ needs only profuse, and source/ only the source; toolchain/ has real compilers make the inputs and judge the outputs;
# delivery/ has real build systems and package tools; faults/ injects a fault at every step, which is too slow for each commit.
# A cross build runs only cross/, which compares it with the host's own build.
file(GLOB_RECURSE end_to_end_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/e2e" e2e/test_*.py)
if(CMAKE_CROSSCOMPILING)
  list(FILTER end_to_end_tests INCLUDE REGEX "^cross/")
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  set(programs "PROFUSE_EMULATED='${emulator}' '$<TARGET_FILE:profuse>'")
else()
  list(FILTER end_to_end_tests EXCLUDE REGEX "^cross/")
  set(programs "PROFUSE_BUILD=${PROJECT_BINARY_DIR}")
endif()
foreach(source IN LISTS end_to_end_tests)
  string(REGEX REPLACE "test_(.*)\\.py" "\\1" name "e2e/${source}")
  add_test(NAME "${name}" COMMAND "${PYTEST}" -q -rs --tb=short -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/e2e/${source}")
  set_tests_properties("${name}" PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "${programs};PYTHONDONTWRITEBYTECODE=1")
  if(source MATCHES "^(cli|source)/")
    set_tests_properties("${name}" PROPERTIES LABELS quick)
  elseif(source MATCHES "^delivery/")
    set_tests_properties("${name}" PROPERTIES LABELS delivery)
  endif()
endforeach()
