file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(profuse_formats STATIC ${sources})
profuse_speed_up_build(profuse_formats)
target_include_directories(profuse_formats PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(profuse_formats
  PUBLIC absl::flat_hash_map absl::flat_hash_set absl::inlined_vector fmt::fmt
  PRIVATE PkgConfig::deflate PkgConfig::dw PkgConfig::md PkgConfig::yaml PkgConfig::zstd)
