cmake_minimum_required(VERSION 3.25...4.4)
project(profuse VERSION 0.1.0 DESCRIPTION "A fast, deterministic merger for compiler profiles" LANGUAGES CXX)

option(PROFUSE_TESTS "Build the tests and benchmarks, which need doctest, Google Benchmark and pytest" OFF)
option(PROFUSE_WERROR "Treat compiler warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one unit: a faster first build, but slower edits" ON)
set(PROFUSE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and scanning would turn the unity build off
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-stringop-overflow)  # false alarms on std::string, as in GCC bug 105329
  add_compile_options(-Wno-free-nonheap-object)  # and on the empty group of an Abseil table that has been moved from
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_UNITY_BUILD)
  add_compile_options(-Wno-subobject-linkage)  # meant for headers, which is what a unity build makes of every file
  # GCC caps inlining only in large units. At the default growth of 40%, the readers' number parsers stay calls. This
  # has no effect on one target alone, because the precompiled header brings its own value.
  add_compile_options(--param=inline-unit-growth=100)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  add_compile_options(-Wno-c2y-extensions)  # doctest's and Google Benchmark's macros use __COUNTER__
endif()
# A fused multiply-add rounds differently, and compilers use it by default on Arm but not on x86-64.
add_compile_options(-ffp-contract=off)
# Most of a small job's resident memory is the program's code, so what nothing calls is left out.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
if(PROFUSE_WERROR)
  add_compile_options(-Werror)
endif()
if(PROFUSE_SANITIZE)
  add_compile_options(-fsanitize=${PROFUSE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${PROFUSE_SANITIZE})
  if(PROFUSE_SANITIZE MATCHES "thread")
    add_compile_definitions(PROFUSE_THREAD_SANITIZER)
    add_compile_options("-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/tests/threads/ignore.txt")
  endif()
  if(PROFUSE_SANITIZE MATCHES "address" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_compile_options(-fsanitize=fuzzer-no-link)  # so that one build serves the tests and the fuzzers
  endif()
endif()

# docs/architecture.md says what each library is for.
find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS iostreams program_options)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(TBB 2021.8 REQUIRED)
find_library(iberty iberty REQUIRED)
find_path(iberty_headers demangle.h PATH_SUFFIXES libiberty REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(debuginfod REQUIRED libdebuginfod)  # its header alone
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Build rules start profuse thousands of times. The shared libarchive would bring libxml2 and ICU to each start, for
# formats that are never read; of the static one, only tar and zip are linked. Its package file says what it needs,
# and the shared one serves if any of that is not installed.
add_link_options(LINKER:--as-needed)
find_library(archive_STATIC_FILE libarchive.a PATHS ${archive_LIBDIR} NO_DEFAULT_PATH)
if(archive_STATIC_FILE)
  list(TRANSFORM archive_STATIC_LDFLAGS REPLACE "^-larchive$" "${archive_STATIC_FILE}" OUTPUT_VARIABLE static_archive)
  include(CheckCXXSymbolExists)
  block(SCOPE_FOR VARIABLES)
    set(CMAKE_REQUIRED_INCLUDES ${archive_INCLUDE_DIRS})
    set(CMAKE_REQUIRED_LIBRARIES ${static_archive})
    check_cxx_symbol_exists(archive_read_support_format_zip archive.h PROFUSE_STATIC_ARCHIVE)
  endblock()
  if(PROFUSE_STATIC_ARCHIVE)
    set_property(TARGET PkgConfig::archive PROPERTY INTERFACE_LINK_LIBRARIES ${static_archive})
  endif()
endif()

# The links under which profuse stands in for other tools. A folder that users have on their path never gains a tool.
set(PROFUSE_DROP_INS drop-in/llvm-profdata drop-in/merge-fdata drop-in/profile_merger drop-in-lcov/lcov
  drop-in-gcov-tool/gcov-tool)
foreach(release RANGE 9 16)
  list(APPEND PROFUSE_DROP_INS drop-in-gcov-tool/gcov-tool-${release})
endforeach()
foreach(release RANGE 13 23)
  list(APPEND PROFUSE_DROP_INS drop-in/llvm-profdata-${release})
endforeach()

# Most of the time that a file takes to compile goes into the same library templates. So every target reuses one
# precompiled header, and a unity build instantiates the templates once for each folder.
file(CONFIGURE OUTPUT pch.cc CONTENT "")
add_library(profuse_pch OBJECT "${PROJECT_BINARY_DIR}/pch.cc")
target_link_libraries(profuse_pch PRIVATE absl::flat_hash_map fmt::fmt)
target_precompile_headers(profuse_pch PRIVATE
  <algorithm> <chrono> <condition_variable> <deque> <filesystem> <functional> <map> <memory_resource> <mutex>
  <optional> <set> <string> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <fmt/format.h>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(profuse_pch PRIVATE "SHELL:-Xclang -fno-pch-timestamp")  # so that ccache can keep it
endif()

function(profuse_speed_up_build target)
  target_precompile_headers(${target} REUSE_FROM profuse_pch)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE relative)
    string(REGEX MATCH "^(tests/)?[^/]+/([^/]+/)?" folder "${relative}")  # such as stages/instr/, with all below it
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# GCC 12 raises false alarms in std::string::insert, where Boost's gzip filter appends one character.
function(profuse_uses_gzip_filter source)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-Wno-array-bounds;-Wno-stringop-overread")
  endif()
endfunction()

# Includes and links point one way: pipeline -> stages -> formats.
add_subdirectory(formats)
add_subdirectory(stages)
add_subdirectory(pipeline)
add_subdirectory(scripts/package)

if(PROFUSE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
