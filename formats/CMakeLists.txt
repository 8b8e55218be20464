file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(profuse_formats STATIC ${sources})
# Parsing these is most of the time that a file takes to compile. scripts/lint builds without them.
target_precompile_headers(profuse_formats PUBLIC
  <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory_resource> <mutex> <optional> <set> <string>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <fmt/format.h>)
target_include_directories(profuse_formats PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(profuse_formats
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::inlined_vector fmt::fmt
  PRIVATE PkgConfig::deflate PkgConfig::dw PkgConfig::md PkgConfig::yaml PkgConfig::zstd)
